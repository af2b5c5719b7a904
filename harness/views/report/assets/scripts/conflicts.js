// In words: corrections that have no sure place in this run, and rows that were taken out.

const REMOVED_NAMED = 10;

function conflictText({ kind, reason, table, row, column, old = [], new: given = [] }) {
  const place = placeText(table, row, column);
  const what = {
    set: `Changing ${place} from ${valuesText(old)} to ${valuesText(given)}`,
    confirm: `Confirming ${valuesText(given.length ? given : old)} in ${place}`,
    rename: `Naming the row ${place} ${valuesText(given)}`,
    move: `Moving the row ${placeText(table, row)}`,
    add_row: `Adding the row ${place}`,
    remove_row: `Removing the row ${place}`,
    check: "The check of this document",
  }[kind];
  return `⇄ Conflict. ${what} is not applied: ${reason}.`;
}

function removedText(removed) {
  const named = removed.slice(0, REMOVED_NAMED).map(([table, row]) => `${table}: ${row}`);
  const more = removed.length > REMOVED_NAMED ? `; and ${figure(removed.length - REMOVED_NAMED)} more` : "";
  return `✎ Removed in review: ${named.join("; ")}${more}.`;
}
