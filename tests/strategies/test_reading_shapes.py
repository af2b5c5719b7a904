"""Where each value lands. A table is shown as "name = header; row; row", with " / " between tables."""

import json

import pytest

from strategies.reading import read_grids

INVOICE = {"Invoice": ["Number", "Total"], "Lines": ["Item", "Qty"]}
LINES = [{"Item": "Kettle", "Qty": 2}, {"Item": "Mop", "Qty": 1}]
BOTH = "Item,Qty; Kettle,2; Mop,1"


def shown(response, kind="matrix", expected=None, named=True):
    text = response if isinstance(response, str) else json.dumps(response)
    grids = read_grids(text, kind, ["n/a"], expected)
    if grids is None:
        return None
    titles = [f"{grid.name} = " if named and grid.name else "" for grid in grids]
    return " / ".join(t + "; ".join(map(",".join, g.lines)) for t, g in zip(titles, grids, strict=True))


def table(*rows, header="Item | Qty"):
    return "\n".join([f"| {header} |", "|---|---|", *(f"| {row} |" for row in rows)]) + "\n"


@pytest.mark.parametrize(
    "response",
    [
        "Here it is → " + table("Kettle | 2", "Mop | 1"),
        "1. " + table("Kettle | 2", "Mop | 1"),
        "<|start|>assistant<|message|>" + table("Kettle | 2", "Mop | 1") + "<｜end▁of▁sentence｜>",
        "◁think▷" + table("a | 1") + "◁/think▷" + table("Kettle | 2", "Mop | 1"),
        table("Kettle | 2", "Mop | 1") + "<reasoning>Both are named.</reasoning>",
        "- | Item | Qty |\n- | Kettle | 2 |\n- | Mop | 1 |",
        "> > Item | Qty\n> > --- | ---\n> > Kettle | 2\n> > Mop | 1",
        "| Item | Qty | |---|---| | Kettle | 2 | | Mop | 1 |",
        "Item | Qty\nKettle | 2\nMop | 1",
        "Item   | Qty\n-------+----\nKettle | 2\nMop    | 1",
        "| Item | Qty\n|---|---\n| Kettle | 2\n| Mop | 1",
        "Item | Qty |\n---|---|\nKettle | 2 |\nMop | 1 |",
        "┌──────┬───┐\n│ Item │ Qty │\n├──────┼───┤\n│ Kettle │ 2 │\n│ Mop │ 1 │\n└──────┴───┘",
        "Item｜Qty\n---｜---\nKettle｜2\nMop｜1",
        "| Order |\n" + table("Kettle | 2", "Mop | 1"),
        table("<b>Kettle</b> | 2&nbsp;", "Mop | &#49;"),
        "Item,Qty\\nKettle,2\\nMop,1",
        "Item | Qty\\n--- | ---\\nKettle | 2\\nMop | 1",
        "Sure, here you go:\nItem,Qty\nKettle,2\nMop,1\nNote, however, that prices are missing.",
        "Item, Qty\nKettle, 2\nMop, 1",
        "Item,Qty <NEWLINE> Kettle,2 <NEWLINE> Mop,1",
        '```CSV\n"Item","Qty"\n\n"Kettle",2\n\n"Mop",1',
        "<TABLE><thead><tr><td>Item<td>Qty<tbody><tr><th>Kettle<td>2<!--x--><tr><th>Mop<td>1</TABLE>",
        "$$\\begin{array}{c|c}\\text{Item} & \\text{Qty} \\\\ Kettle & $2$ \\\\ Mop & 1\\end{array}$$",
        "\\begin{tabularx}{\\textwidth}{@{}l p{2cm}@{}} % two\n\\textbf{Item} & Qty \\\\[2pt]\n% rows\n"
        "Kettle & 2 \\\\ Mop & 1 \\\\ \\end{tabularx}",
        "Lines:\n  - {Item: Kettle, Qty: 2}\n  - {Item: Mop, Qty: 1}",
        "```yml\nItem: Kettle\nQty: 2\n---\nItem: Mop\nQty: 1 # one\n```",
        "[{“Item”: “Kettle”, “Qty”: 2}, {“Item”: “Mop”, “Qty”: 1}]",
        ",\n".join(map(json.dumps, LINES)),
        "\n".join(f"```json\n{json.dumps(row)}\n```" for row in LINES),
        f'The form is {{"Things": [{{"Name": "x", "Size": 1}}, ...]}}, so:\n{json.dumps(LINES)}',
        f"Use {{units: pounds and\n\n{json.dumps(LINES)}",
        "<markdown>" + table("Kettle | 2", "Mop | 1").strip() + "</markdown>",
        "\\boxed{" + table("Kettle | 2", "Mop | 1").strip() + "}",
        "The table: Item | Qty\n--- | ---\nKettle | 2\nMop | 1\nNote: a | b means either.",
        table("Item | Qty", "Kettle | 2", "Mop | 1", header=" | "),
        table("Kettle | 2") + "**Cleaning**\n| Mop | 1 |",
        "Item,Qty\nKettle,2\n\nMop,1",
        table("Kettle | 2", "Mop | 1").replace("\n", "\r").strip() + "<|eot_id|> Done",
        "Thinking...\n" + table("a | 1") + "...done thinking.\n\n" + table("Kettle | 2", "Mop | 1"),
        "Item,Qty\nKettle,2\nItem,Qty\nMop,1",
        "| Item | Qty |\n| Kettle | 2 |\n| Item | Qty |\n| Kettle | 2 |\n| Mop | 1 |",
        table("Kettle | 2", "Mop | 1") + '{"status": "ok", "message": "Done"}',
        "[{‘Item’: ‘Kettle’, ‘Qty’: 2}, // and\n {Item: 'Mop' \"Qty\": 1}]",
        " ".join(json.dumps({"Lines": [row]}) for row in LINES),
        {"error": None, "data": LINES},
        {"columns": [{"name": "Item", "type": "string"}, {"name": "Qty"}], "rows": LINES, "row_count": 2},
        {"columns": ["Item", "Qty"], "index": [0, 1], "data": [["Kettle", 2], ["Mop", 1]]},
        {"headers": ["Item", "Qty"], "rows": [{"cells": ["Kettle", 2]}, {"cells": ["Mop", 1]}]},
        {"columns": ["Item", "Qty"], "data": {"Qty": [2, 1], "Item": ["Kettle", "Mop"]}},
        {"Item": {"0": "Kettle", "1": "Mop"}, "Qty": {"0": 2, "1": 1}},
        {"order": {"Item": ["Kettle", "Mop"], "Qty": [2, 1]}},
        {"Lines": [None, *({"row": row} for row in LINES)]},
        {"answer": f"```json\n{json.dumps(LINES)}\n```"},
        {"csv": "Item,Qty\nKettle,2\nMop,1"},
    ],
)
def test_ways_of_writing_two_rows(response):
    assert shown(response, named=False) == BOTH


@pytest.mark.parametrize(
    ("response", "result"),
    [
        (table("Kettle | 2 | red", "Mop | 1"), "Item,Qty,; Kettle,2,red; Mop,1"),
        (table("Kettle | 2 | 3", header="Qty | Price"), ",Qty,Price; Kettle,2,3"),
        (table("Kettle | 4 Mill Lane\nMarby", "Mop | 1"), "Item,Qty; Kettle,4 Mill Lane Marby; Mop,1"),
        (table("`a|b` | \\\\host\\share", "+ | -"), "Item,Qty; a|b,\\\\host\\share; +,-"),
        (table("Kettle | 2", "- | -", "Mop | &notes;"), "Item,Qty; Kettle,2; -,-; Mop,&notes;"),
        (table("Kettle | 2") + "|---|---|\n| Total | 2 |", "Item,Qty; Kettle,2; Total,2"),
        ("| Item | Qty |\n| Kettle | 2 |\n|---|---|\n| Total | 2 |", "Item,Qty; Kettle,2; Total,2"),
        (" | Won | Lost\n---|---|---\nOtters | 6 | \n | | 2\n- | 1 | 1", ",Won,Lost; Otters,6,; ,,2; -,1,1"),
        ("A | B | C\n---|---|---\nx | 1\n> 5 | 2 | 3\nTime: | 4 | ", "A,B,C; x,1; > 5,2,3; Time:,4,"),
        (
            "| | Home | | Away |\n| Team | W | L | W |\n|-|-|-|-|\n| a | 1 | 2 | 3 |",
            "Team,Home W,Home L,Away W; a,1,2,3",
        ),
        (
            "<table><tr><th rowspan=2>Team<th colspan=2>Home<tr><th>W<th>L"
            "<tr><td rowspan=2>a<td>1<td><5<tr><td colspan=2>x<br><ann@x.org></table>",
            "Team,Home W,Home L; a,1,<5; a,x <ann@x.org>,",
        ),
        (
            "\\begin{tabular}{lll}\\multirow{2}{*}{Team} & \\multicolumn{2}{c}{Home} \\\\ \\cmidrule(lr){2-3}"
            " & W & L \\\\ \\midrule Caf\\'e & 51% & $5 \\\\ b & \\cmark & N/A \\end{tabular}",
            "Team,Home W,Home L; Café,51%,$5; b,\\cmark,",
        ),
        ('Item,Note\nKettle,"red,\n\nsmall"\nMop,N/A', "Item,Note; Kettle,red,\n\nsmall; Mop,"),
        ("Item,Qty\nKettle,2\nMop\nPan,3", "Item,Qty; Kettle,2; Mop; Pan,3"),
        ("```yaml\n- 名: Order #12\n  No: no\n  Ref: #7\n```", "名,No,Ref; Order #12,no,#7"),
        ("```yaml\n- &a {A: x, B: 007}\n- *a\n```", "A,B; x,007; x,007"),
        ({"Total": "5", "Lines": LINES}, f",Total; ,5 / {BOTH}"),
        ({"Total": "5", "Item": ["Kettle", "Mop"], "Qty": [2, 1]}, f",Total; ,5 / {BOTH}"),
        ({"Total": 5, "columns": ["Item", "Qty"], "data": LINES}, f",Total; ,5 / {BOTH}"),
        ('[{"Item": "Tea", "Mass": 5 kg, "Ref": None}]', "Item,Mass,Ref; Tea,5 kg,"),
        (table("Kettle | 2 | 3"), "Item,Qty,; Kettle,2,3"),
        (table("Total | 5", header=" | "), ",; Total,5"),
        ({"home": {"men": LINES[:1]}, "away": {"men": LINES[1:]}}, "Item,Qty; Kettle,2 / Item,Qty; Mop,1"),
        ({"Seller": {"Name": "Holt"}, "Lines": LINES}, f",Name; ,Holt / {BOTH}"),
        ({"id": "A7", "rows": LINES}, f",id; ,A7 / {BOTH}"),
        ({"header": [{"name": "Holt"}], "rows": LINES}, f",name; ,Holt / {BOTH}"),
        ("<table><tr><th>Team<th colspan=2>Set<tr><td>a<td>6<td>3</table>", "Team,Set,Set; a,6,3"),
        ({"Total": 5}, ",Total; ,5"),
        ({"Item": ["Kettle", "Mop"], "Qty": [2]}, "Item,Qty; Kettle, Mop,2"),
        ({"row_headers": ["a"], "column_headers": ["W"], "values": [[1]]}, ",W; a,1"),
        ([{"Ann": {"Points": 1}}, {"Bo": {"Points": 2}}], ",Points; Ann,1; Bo,2"),
        ([{"No": "A", "From": {"Town": "x"}, "To": {"Town": "y"}}], "No,From Town,To Town; A,x,y"),
        ([{"No": "A", "Mass": {"value": 5, "unit": "kg", "confidence": 1}}], "No,Mass; A,5 kg"),
        (
            [{"No": "A", "Due": 1, "Lines": LINES[:1]}, {"No": "B", "Due": 2, "Lines": LINES[1:]}],
            "No,Due; A,1; B,2 / Item,Qty,No; Kettle,2,A; Mop,1,B",
        ),
    ],
)
def test_every_value_is_placed(response, result):
    assert shown(response, named=False) == result


def test_tables_in_different_formats_keep_their_titles():
    response = (
        f"## A\n{table('x | 1')}\n## B\n```json\n{json.dumps(LINES)}\n```\nC:\n```csv\nP,Q\ny,2\n```\n"
        "<table><caption>D</caption><tr><td>R<td>S<tr><td>z<td>3</table>"
    )
    assert shown(response) == f"A = Item,Qty; x,1 / B = {BOTH} / C = P,Q; y,2 / D = R,S; z,3"
    assert shown("Team:\nTeam,W\na,1\n\nPlayer:\nName,P\nb,2") == "Team = Team,W; a,1 / Player = Name,P; b,2"


@pytest.mark.parametrize(
    ("first", "between", "second", "result"),
    [
        (table("Kettle | 2"), "", table("Mop | 1"), BOTH),
        (table("Kettle | 2"), "And the final item follows.", table("Mop | 1"), BOTH),
        (table("Kettle | 2"), "Page 2 of 2", "| Mop | 1 |", BOTH),
        (table("Kettle | 2"), "", table("1 | Mop", header="Qty | Item"), BOTH),
        ("## Lines\n" + table("Kettle | 2"), "## Lines", table("Mop | 1"), BOTH),
        ("## Lines\n" + table("Kettle | 2"), "## Lines (cont.)", table("Mop | 1"), BOTH),
        (json.dumps({"Lines": LINES[:1]}), "", json.dumps({"Lines": LINES[1:]}), BOTH),
        (table("Kettle | 2"), "Continued:", table("Kettle | 2"), "Item,Qty; Kettle,2; Kettle,2"),
        (table("Kettle | 2", "Mop | 1"), "", table("Mop | 5", "Pan | 3"), f"{BOTH}; Mop,5; Pan,3"),
        (table("1 | a", "2 | b"), "", table("1 | c", "2 | d"), "Item,Qty; 1,a; 2,b; 1,c; 2,d"),
        (
            "## A\n" + table("x | 1"),
            "## A",
            table("x | 2", header="Item | Cost"),
            "Item,Qty; x,1 / Item,Cost; x,2",
        ),
        (table("Mop | 2"), "And this is the second order:", table("Mop | 1"), "Item,Qty; Mop,2; Mop,1"),
        ("### Lines\n" + table("Mop | 2"), "## May\n### Lines", table("Mop | 1"), "Item,Qty; Mop,2; Mop,1"),
        (table("Kettle | 2", "Mop | 9"), "Here it is once more.", table("Kettle | 2", "Mop | 1"), BOTH),
        (
            json.dumps({"No": "A", "Lines": LINES}),
            "There is another.",
            json.dumps({"No": "B", "Lines": LINES}),
            f",No; ,A; ,B / {BOTH}; Kettle,2; Mop,1",
        ),
        (table("Kettle | 2"), "", table("Kettle | 2", "Mop | 1"), BOTH),
        (table("Kettle | 3"), "", table("Kettle | 2", "Mop | 1"), "Item,Qty; Kettle,3; Kettle,2; Mop,1"),
        (table("Kettel | 3"), "Oops, I misread that.", table("Kettle | 2", "Mop | 1"), BOTH),
        ("## Lines\n" + table("Pan | 3"), "## Lines (revised)", table("Kettle | 2", "Mop | 1"), BOTH),
        (table("Kettle | 2", "Mop | 9"), "Here is the corrected row:", table("Mop | 1"), BOTH),
        ('{"Lines": [{"Item": "Ket', "Sorry, here is the correct JSON:", json.dumps(LINES), BOTH),
    ],
)
def test_only_a_redraft_replaces(first, between, second, result):
    assert shown(f"{first}\n\n{between}\n\n{second}", named=False) == result


@pytest.mark.parametrize(
    ("response", "result"),
    [
        ("Name: The Mill\nOpen: 12:30\nArea: N/A", "Name,The Mill; Open,12:30; Area,"),
        ("Details:\n1. **Name**: Mill\n\n2. **Food**: Thai\n\nNote: that is all.", "Name,Mill; Food,Thai"),
        (
            "**Food:**\n- Thai\n- Lao\n**Area:** 4 Mill Lane\n  Marby",
            "Food,Thai; Food,Lao; Area,4 Mill Lane Marby",
        ),
        ("Final Answer: Name: Mill\nFood: Thai", "Name,Mill; Food,Thai"),
        ("Answer: Name: Mill\nFood: Thai", "Name,Mill; Food,Thai"),
        ("Name: Mill\nFinal version: 2\nYear: 1999", "Name,Mill; Final version,2; Year,1999"),
        ("名称：铜壶\n菜系：泰国菜", "名称,铜壶; 菜系,泰国菜"),
        ('Name: Mill\nTags: ["a", "b"]', "Name,Mill; Tags,a; Tags,b"),
        ("Seller:\n  Name: Holt\nBuyer:\n  Name: Ives", "Seller Name,Holt; Buyer Name,Ives"),
        ("## Seller\n| Name | Holt |\n## Buyer\n| Name | Ives |", "Seller Name,Holt / Buyer Name,Ives"),
        ("- **Seller**\n  - Name: Holt\n- **Buyer**\n  - Name: Ives", "Seller Name,Holt / Buyer Name,Ives"),
        ("| Name | Holt |\n| Town | Oxley |\n\n| Name | Ives |", "Name,Holt; Town,Oxley / Name,Ives"),
        ("- Name: Mil\n- Food: Lao\n\n| Name | Mill |", "Name,Mill"),
        ("```yaml\nTitle: Dune: Part Two\nYear: 2024\n```", "Title,Dune: Part Two; Year,2024"),
        ("| Поле | Значение |\n|-|-|\n| Имя | Мельница |", "Имя,Мельница"),
        ("| Field | Value | Source |\n|-|-|-|\n| Name | Mill | p. 1 |", "Name,Mill; Name Source,p. 1"),
        ("| Name | Mill |\n| Food | Thai | Lao |", "Name,Mill; Food,Thai; Food,Lao"),
        ("Name,Food,Area\nMill,Thai,Oxley", "Name,Mill; Food,Thai; Area,Oxley"),
        ({"Inn": {"Name": "Mill", "Food": [{"value": "Thai", "page": 1}]}}, "Name,Mill; Food,Thai"),
        ([{"field": "Name", "value": "Mill", "confidence": 0.9}], "Name,Mill"),
        ({"columns": ["Attribute", "Value"], "rows": [["Name", "Mill"]]}, "Name,Mill"),
        ({"columns": ["Name", "Food"], "rows": [["Mill", "Thai"]]}, "Name,Mill; Food,Thai"),
        ({"record": json.dumps({"Name": "Mill"})}, "Name,Mill"),
        ({"name": "Mill", "details": {"Food": "Thai"}}, "name,Mill; Food,Thai"),
        ({"Deal": {"value": 5, "start": 2020}}, "value,5; start,2020"),
        (table("Name | Mill", header="Campo | Valor extraído"), "Name,Mill"),
        (
            "Name:Mill\nResult: passed\nStory: It was built by monks.",
            "Name,Mill; Result,passed; Story,It was built by monks.",
        ),
        ({"Name": "Mill", "error": "none"}, "Name,Mill; error,none"),
        ('{“Name”: “The “Old” Mill”, "Motto": "“Eat”，now"}', "Name,The “Old” Mill; Motto,“Eat”，now"),
    ],
)
def test_records(response, result):
    assert shown(response, "record") == result


@pytest.mark.parametrize("name", ["header", "rows", "data", "columns", "value", "error", "Reasoning", "name"])
def test_the_schema_decides_what_a_name_means(name):
    assert shown({name: LINES}, expected={name: ["Item", "Qty"]}) == f"{name} = {BOTH}"
    assert shown({name: {"A": "x"}}, expected={name: ["A"]}) == f"{name} = A; x"
    assert shown({name: "x"}, expected={"T": [name]}) == f"{name}; x"
    assert shown({"T": {name: "x"}}, expected={"T": [name]}) == f"T = {name}; x"
    both = {"T": [name], "rows": ["Item", "Qty"]}
    if name != "rows":
        assert shown({name: "x", "rows": LINES}, expected=both) == f"{name}; x / rows = {BOTH}"


@pytest.mark.parametrize(
    ("response", "result"),
    [
        ({"Number": "A7", "Total": 5, "Lines": LINES}, f"Number,Total; A7,5 / Lines = {BOTH}"),
        ({"Invoice": {"Total": 5, "Lines": LINES}}, f"Invoice = Total; 5 / Lines = {BOTH}"),
        ({"Invoice": [{"Total": 5, "Lines": LINES}]}, f"Invoice = Total; 5 / Lines = {BOTH}"),
        ({"sums": {"Total": {"value": 5}}, "Lines": LINES}, f"Total; 5 / Lines = {BOTH}"),
        ({"Lines": [["Kettle", 2], ["Mop", 1]]}, f"Lines = {BOTH}"),
        ({"Invoice": None, "Lines": []}, "Lines = "),
        ({"Invoice": None, "Lines": None}, "Invoice =  / Lines = "),
        ({"Number": None, "Total": None}, "Number,Total; ,"),
        ("Total: 5", "Invoice = Total; 5"),
        ("Item: Kettle\nQty: 2\n\nItem: Mop\nQty: 1", f"Lines = {BOTH}"),
        (
            f"**Total:** 5\n\n## Lines\n{table('Kettle | 2', 'Mop | 1')}",
            f"Invoice = Total; 5 / Lines = {BOTH}",
        ),
        ("Total: 5\n\nItem,Qty\nKettle,2\nMop,1", f"Invoice = Total; 5 / Item = {BOTH}"),
        ('- Total: 4\n\n{"Invoice": [{"Number": "A7", "Total": 5}]}', "Invoice = Number,Total; A7,5"),
        (table("Number | A7", "Total | N/A", header="Field | Value"), "Number = Number,Total; A7,"),
        (table("N/A | 2"), "Item = Item,Qty; ,2"),
        (table("Kettle | red | 2"), None),
        (table("Kettle | red | 2", "Mop | 1"), None),
        ({"Total": 5, "Lines": '[{"Item": "Kettle", '}, None),
        ("Colour: red\nSize: 2", None),
    ],
)
def test_under_a_schema(response, result):
    assert shown(response, expected=INVOICE) == result


def test_the_models_own_reasoning_is_no_row():
    response = {"reasoning": "Let me see.", "T": [{"Reasoning": "x"}]}
    assert shown(response, expected={"T": ["Reasoning"]}) == "T = Reasoning; x"


@pytest.mark.parametrize("expected", [None, {"T": ["error", "Total"]}])
@pytest.mark.parametrize(
    "response",
    [
        {"error": {"message": "Busy", "type": "server_error", "param": None, "code": 500}},
        {"type": "error", "error": {"type": "overloaded_error", "message": "Busy"}, "request_id": "r"},
        [{"error": {"code": 429, "message": "Busy", "status": "RESOURCE_EXHAUSTED"}}],
        {"object": "error", "message": "Too long", "type": "BadRequestError", "code": 400},
        {"detail": "Not Found"},
        "Item,Total\nKettle,1,200\nMop,5",
        '```csv\nItem,Total\n"Kettle,5\n```',
        "<table><tr><th>Item<th>Total<tr><td>Kettle<td>5",
        "<table><tr><td>a<td><table><tr><td>b<td>c</table></table>",
        "<table><tr><td>a<td>b</td>7<tr><td>c<td>d</table>",
        "<table><tr><td colspan=99999999>a<td>b</table>",
        "\\begin{tabular}{ll} a & b \\\\ c & 1",
        "```yaml\n- a: [1\n  b: 2\n```",
        "```yaml\nk0: &k0 [x, x]\n" + "".join(f"k{n + 1}: &k{n + 1} [*k{n}, *k{n}]\n" for n in range(25)),
        "```yaml\n&a [*a]",
        '{"Item": "Kettle", "Total": 2}\n{"Item": "Mop", "Tot',
        table("a | 1") + '\n{"More": [{"Item": "Mop", ',
        '{"T": [{"Item": "a", "Total": 1}]}, "U": [{"Item": "b", "Total": 2}]}',
        '{"Item": “5” nail”, "Total": 1}',
        "[THINK]" + table("a | 1"),
    ],
)
def test_unreadable(response, expected):
    assert shown(response, expected=expected) is None
    assert shown(response, "record") is None


@pytest.mark.parametrize(
    "response",
    [
        {"Lines": [LINES[0], "Mop"]},
        {"columns": ["A"], "index": ["x"], "data": [[1], [2]]},
        "| A |\n| x |\n| y |",
    ],
)
def test_rows_that_fit_no_matrix(response):
    assert shown(response) is None


@pytest.mark.parametrize("kind", ["matrix", "record"])
@pytest.mark.parametrize(
    "response",
    [
        "Sorry, I cannot do that.\nHowever, I can summarise it.",
        "Hello, world\nGoodbye, world",
        "Dear Ann,\nThanks for the kettle, the mop and the pan,\nBo",
        "It cost 1,200 pounds\nand later 3,400 more",
        "On May 4, 2021\nand June 5, 2022",
        "Roses are red, violets are blue\nSugar is sweet, and so are you",
        "抱歉,我无法完成。\n请提供文本,谢谢。",
        "First; second\nThird; fourth",
        "\tThe text is short\n\tIt names no one",
        "Note: the text is empty.\nPlease send it again: I will then make a table.",
        "Error: rate limit\nReason: too many requests",
        "Reason: no data",
        "User: hello\nAssistant: hi",
        "Step 1: read\nStep 2: write",
        "Problems:\n- Length: The text is far too short.\n- Topic: It is about nothing at all.",
        "There are two problems: length and topic\nHere is why: it is empty",
        "- apples\n- pears",
        "See https://example.org/a\nor https://example.org/b",
        "I would use a <table> element, or a | between cells.",
        "You can write a | b for either\nand c | d for both",
        "Prices follow the pattern {units: pounds} throughout.",
        "```python\nx = f(a,b)\ny = g(c,d)\n```",
        "```\nprint(a,b)\nprint(c,d)\n```",
    ],
)
def test_prose_is_no_table(response, kind):
    assert shown(response, kind) is None
    assert shown(response, expected=INVOICE) is None
