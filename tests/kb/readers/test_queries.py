import pytest

from kb.readers.load import read_knowledge

Q = "http://www.wikidata.org/entity/Q"
XSD = "http://www.w3.org/2001/XMLSchema#"
EXPORTS = {
    "query.csv": f"""item,itemLabel,place,placeLabel,born,height,image
{Q}1,"Ida ""Zoë"" Holm",{Q}2,Perth,1931-05-04T00:00:00Z,170,http://commons.wikimedia.org/wiki/a.jpg
{Q}3,Bo,http://www.wikidata.org/.well-known/genid/a,,,180,
""",
    "query.tsv": f"""?item\t?itemLabel\t?place\t?placeLabel\t?born\t?height
<{Q}1>\t"Ida \\"Zo\\u00EB\\" Holm"@en\t<{Q}2>\t"Perth"@en-GB\t"1931-05-04T00:00:00Z"^^<{XSD}dateTime>\t170
<{Q}3>\tBo\t\t\t\t"+180"^^<{XSD}decimal>
""",
}


@pytest.mark.parametrize("name", EXPORTS)
def test_each_variable_after_the_first_is_a_relation(write, triples, name):
    path = write(name, EXPORTS[name])
    values = {(f"{Q}1", "born", "1931-05-04T00:00:00Z"), (f"{Q}1", "height", "170"), (f"{Q}3", "height", "180")}
    assert triples(path) == {(f"{Q}1", "place", f"{Q}2"), *values}
    assert ('Ida "Zoë" Holm', "place", "Perth") in triples(path, by="name")


def test_triples_and_pairs_in_tsv(write, triples):
    assert triples(write("f.tsv", '?s\t?p\t?o\n<x:a>\t<x:in>\t"b"\n')) == {("x:a", "x:in", "b")}
    pairs = write("f.tsv", f'?a\t?aLabel\t?b\t?bLabel\n<{Q}1>\t"Ida"@en\t<{Q}2>\t"Perth"\n')
    assert triples(pairs, relation="in", by="name") == {("Ida", "in", "Perth")}


@pytest.mark.parametrize(
    ("name", "joined", "aliases"),
    [
        ("Perth", "Perth, Scotland, Perth, UK", {"Perth, Scotland", "Perth, UK"}),
        ("Waco", "Waco, Texas, USA, City of Waco", {"Waco, Texas, USA", "City of Waco"}),
        ("York City", "York, Maine, York, ME", {"York, Maine", "York, ME"}),
        ("Ida Holm", "Ida May Holm, Holm, Ida, IMH", {"Ida May Holm", "Holm, Ida", "IMH"}),
        ("Ida Holm", "Holm, Ida May Holm", {"Holm", "Ida May Holm"}),
        ("Bolt", "Bolt Tools, Inc., BT", {"Bolt Tools, Inc.", "BT"}),
        ("Perth", "Fair City|Perth, UK", {"Fair City", "Perth, UK"}),
    ],
)
def test_aliases_with_commas_stay_whole(write, name, joined, aliases):
    items = write("items.csv", f'item,itemLabel,itemAltLabel\n{Q}1,{name},"{joined}"\n')
    assert set(read_knowledge("", items).aliases["alias"]) == aliases
