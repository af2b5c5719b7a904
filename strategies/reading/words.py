"""Words that tell a table's furniture from its data. All are in lower case."""

import re


def _words(text: str) -> frozenset[str]:
    return frozenset(word.replace("~", " ").casefold() for word in text.split())


# The header of a record, which only its words tell from a first pair with a rule below it.
ATTRIBUTE_WORDS = _words("""
    attribute attributes attribute~name field fields field~name key property category feature item aspect
    parameter label attribut attributo atributo atribut atrybut attribuut attribuutti attribútum feld
    champ campo camp câmp veld fält felt kenttä pole polje mező alan bidang kolom merkmal eigenschaft
    eigenschap egenskap egenskab ominaisuus propriété propiedad propriedade proprietà proprietate
    caractéristique característica caratteristica kenmerk cecha właściwość vlastnost tulajdonság özellik
    öznitelik nitelik schlüssel clé clave chave chiave klucz kategorie catégorie categoría categoria
    kategoria kategori élément elemento thuộc~tính trường mục sifa атрибут поле свойство параметр
    характеристика ключ показатель властивість χαρακτηριστικό ιδιότητα πεδίο 属性 屬性 字段 欄位 项目 項目
    键 类别 特征 キー フィールド 속성 항목 필드 구분 السمة الخاصية الحقل الصفة البند خاصية سمة ویژگی
    خصوصیت מאפיין תכונה שדה विशेषता गुण फ़ील्ड বৈশিষ্ট্য பண்பு คุณสมบัติ คุณลักษณะ รายการ หัวข้อ
""") | {""}
VALUE_WORDS = _words("""
    value values value(s) attribute~value extracted~value detail details information info data content
    wert werte ausprägung informationen daten donnée données datos dados dati inhalt angabe angaben valeur
    valeurs détail détails contenu informations valor valores detalle detalles detalhe detalhes
    información informação valore valori dettaglio dettagli valoare waarde värde værdi verdi gildi arvo
    väärtus vērtība reikšmė wartość hodnota vrednost vrijednost érték değer bilgi dəyər nilai halaga
    thamani giá~trị nội~dung значение значения значення стойност вредност данные мән τιμή αξία მნიშვნელობა
    արժեք 值 値 属性值 屬性值 数值 數值 取值 内容 內容 信息 資訊 详情 詳細 情報 값 내용 정보 القيمة قيمة
    التفاصيل مقدار قدر ערך मान मूल्य विवरण মান மதிப்பு విలువ ค่า ข้อมูล รายละเอียด
""")
DESCRIPTION_WORDS = _words("""
    description beschreibung descripción descrição descrizione beschrijving opis описание 描述 说明 説明
    설명
""") | {""}
# What a first column is called when it holds the rows' names.
ROW_WORDS = ATTRIBUTE_WORDS | _words("name player team product description id no # date title company person")

# Labels with which a model talks about its answer, as in "Note: ...".
TALK_WORDS = _words("""
    note notes nb n.b. ps p.s. answer final~answer output response result error warning caution sorry
    reason reasoning explanation thought thoughts analysis conclusion disclaimer hint tip example question
    user assistant system human ai q a input text given~text table json yaml http https hinweis anmerkung
    fehler remarque nota примечание 注 注意 错误
""")

_SENTENCE_WORDS = re.compile(
    r"\b(here|here's|is|are|was|were|i|i'm|i'll|we|you|let's|let me"
    r"|cannot|can't|sorry|please|unfortunately|however)\b",
    re.IGNORECASE,
)
_SENTENCE_ENDS = (".", "!", "?", ":", "。", "！", "？", "：", "…")


def is_sentence(text: str) -> bool:
    """An abbreviation such as "Holt Ltd." is not one."""
    return text.endswith(_SENTENCE_ENDS) and (len(text.split()) > 3 or not text.endswith("."))


def is_label(text: str) -> bool:
    """Whether this could name a column or an attribute."""
    words = len(text.split())
    if words > 6 or len(text) > 60 or (is_sentence(text) and not text.endswith("?")):
        return False
    return words < 3 or text.endswith("?") or not _SENTENCE_WORDS.match(text)


def is_field_label(text: str) -> bool:
    """Whether this, before a colon, names an attribute."""
    if text.casefold() in TALK_WORDS or re.fullmatch(r"(?i)(step|option|attempt) ?\d+", text):
        return False
    is_clause = len(text.split()) > 2 and _SENTENCE_WORDS.search(text)
    return is_label(text) and not is_clause and any(map(str.isalpha, text))


def is_number(text: str) -> bool:
    return any(map(str.isdigit, text)) and not any(map(str.isalpha, text))
