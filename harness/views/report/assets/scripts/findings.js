// How a finding is marked, as in the workbook, and what there is to say about it. A blank's finding `isBlank`.

const MARKS = {
  doubtful: { sign: "?", title: "doubtful" },
  disputed: { sign: "!", title: "disputed blank" },
  confirmed: { sign: "☑", title: "confirmed" },
  corrected: { sign: "✎", title: "corrected" },
};

function markOf({ origin, isBlank, risk = 0 }) {
  const style = origin ?? (isBlank ? "disputed" : risk >= DOUBTFUL ? "doubtful" : "plain");
  return { style, ...MARKS[style] };
}

function markedValue(finding, { sign }) {
  const { value, origin, support } = finding;
  const isBlank = finding.isBlank && !isBareName(finding);
  const isSplit = !origin && !isBlank && support > 0 && support < 1;
  return [
    sign && `${sign}\u00a0`,
    isBlank ? element("i", {}, "blank") : value,
    isSplit && element("small.support", {}, percent(support)),
    isBlank && !origin && value && element("small", {}, ` or ${value}`),
  ];
}

const findingsKey = (styles) =>
  styles.map((style) => element(`span.cell.${style}`, {}, `${MARKS[style].sign} ${MARKS[style].title}`));

const placeText = (...names) => present(names.filter((name) => name !== WHOLE_DOCUMENT)).join(" › ");
const valuesText = (values) => (values.length ? `“${values.join("”, “")}”` : "a blank");
const rivalsOf = ({ rivals = {} }) => Object.entries(rivals).sort((a, b) => b[1] - a[1]);
const riskText = ({ risk, origin }) => risk != null && !origin && `Risk ${percent(risk)}.`;

function supportText({ support, origin, isBlank, value }, { samples }) {
  if (samples < 2 || !support || origin === "corrected") return null;
  if (isBlank) return value && `“${value}” has ${percent(support)} of ${samples} samples.`;
  return `Support ${percent(support)} of ${samples} samples.`;
}

function originText({ origin, was }) {
  if (origin === "confirmed") return "Confirmed in review.";
  return origin && `Corrected in review. The run gave ${valuesText(was ? was.split("\n") : [])}.`;
}
