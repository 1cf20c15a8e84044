import random

import pytest

from kb.errors import IrmieError
from kb.readers.load import read_knowledge

PREFIXES = {
    "wd": "http://www.wikidata.org/entity/",
    "s": "http://www.wikidata.org/entity/statement/",
    "v": "http://www.wikidata.org/value/",
    "wdt": "http://www.wikidata.org/prop/direct/",
    "wdtn": "http://www.wikidata.org/prop/direct-normalized/",
    "p": "http://www.wikidata.org/prop/",
    "ps": "http://www.wikidata.org/prop/statement/",
    "psv": "http://www.wikidata.org/prop/statement/value/",
    "wikibase": "http://wikiba.se/ontology#",
    "dbr": "http://dbpedia.org/resource/",
    "dbo": "http://dbpedia.org/ontology/",
    "dbp": "http://dbpedia.org/property/",
    "schema": "http://schema.org/",
    "rdfs": "http://www.w3.org/2000/01/rdf-schema#",
    "owl": "http://www.w3.org/2002/07/owl#",
    "skos": "http://www.w3.org/2004/02/skos/core#",
    "foaf": "http://xmlns.com/foaf/0.1/",
    "prov": "http://www.w3.org/ns/prov#",
    "xsd": "http://www.w3.org/2001/XMLSchema#",
    "x": "http://example.org/",
}
TOP = " ".join(f"@prefix {short}: <{iri}> ." for short, iri in PREFIXES.items()) + "\n"
WIKIDATA = """
wd:Q1 a wikibase:Item ; rdfs:label "Ida Holm"@en ; wdt:P31 wd:Q5 ; wdt:P19 wd:Q2 .
wd:Q2 rdfs:label "Perth"@en .
wd:Q5 rdfs:label "human"@en .
wd:P19 rdfs:label "birthplace"@en .
"""
WIKIDATA_BOOKKEEPING = """
<https://www.wikidata.org/wiki/Special:EntityData/Q1> a schema:Dataset ; schema:about wd:Q1 ; schema:version 12 .
wikibase:Dump schema:softwareVersion "1.0.0" .
<https://en.wikipedia.org/wiki/Ida_Holm> schema:name "Ida Holm"@en ; schema:inLanguage "en" ; schema:about wd:Q1 .
wd:Q1 p:P19 s:Q1-a . s:Q1-a ps:P19 wd:Q2 ; prov:wasDerivedFrom <http://www.wikidata.org/reference/b> .
wd:Q1 wdt:P214 "1234" ; wdtn:P214 <http://viaf.org/viaf/1234> ; wdt:P856 <https://example.org/> .
wd:Q1 wdt:P18 <http://commons.wikimedia.org/wiki/Special:FilePath/Ida.jpg> .
wd:Q1 wdt:P1559 "Ida Holm"@en ; wdt:P734 wd:Q9 ; a <http://www.wikidata.org/prop/novalue/P40> .
wd:Q1 wdt:P22 <http://www.wikidata.org/.well-known/genid/c> .
wd:Q2 wdt:P373 "Perth" ; wdt:P625 "Point(1 2)"^^<http://www.opengis.net/ont/geosparql#wktLiteral> .
wd:P214 rdfs:label "catalogue id"@en ; wdt:P1629 wd:Q2 .
wd:Q7 owl:sameAs wd:Q2 . wd:Q1 wdt:P19 wd:Q7 .
"""


@pytest.fixture
def turtle(write):
    return lambda text, name="kb.ttl": write(name, TOP + text)


def types(path, **settings):
    return dict(read_knowledge(path, **settings).entities[["name", "type"]].to_numpy())


@pytest.mark.parametrize("seed", range(5))
def test_wikidatas_bookkeeping_changes_nothing_in_any_order(turtle, triples, seed):
    lines = (WIKIDATA + WIKIDATA_BOOKKEEPING).splitlines()
    random.Random(seed).shuffle(lines)
    path = turtle("\n".join(lines))
    assert triples(path, by="name") == {("Ida Holm", "birthplace", "Perth")}
    assert read_knowledge(path).entities[["name", "type"]].to_numpy().tolist() == [["Ida Holm", "human"], ["Perth", ""]]


@pytest.mark.parametrize(("precision", "date"), [(9, "1931"), (10, "1931-01"), (11, "1931-01-01")])
def test_a_wikidata_date_is_as_precise_as_its_statement(turtle, triples, precision, date):
    time = '"1931-01-01T00:00:00Z"^^xsd:dateTime'
    full = f"s:q1-a psv:P569 v:b . v:b wikibase:timeValue {time} ; wikibase:timePrecision {precision} ."
    path = turtle(f"wd:Q1 wdt:P569 {time} . wd:Q2 wdt:P569 {time} . {full}")
    assert triples(path, by="name") == {("Q1", "P569", date), ("Q2", "P569", "1931-01-01T00:00:00Z")}


@pytest.mark.parametrize(
    ("literal", "text"),
    [
        ('"1931-05-04+02:00"^^xsd:date', "1931-05-04"),
        ('"1931Z"^^xsd:gYear', "1931"),
        ('"1931-05"^^xsd:gYearMonth', "1931-05"),
        ('"+4700"^^xsd:decimal', "4700"),
        ("-1.5E-2", "-0.015"),
        ('"2.5E9"^^<http://dbpedia.org/datatype/usDollar>', "2500000000"),
        ('"007"', "007"),
    ],
)
def test_a_value_is_written_as_text_would_have_it(turtle, triples, literal, text):
    assert triples(turtle(f"x:a x:is {literal} ; x:open true ."), by="name") == {("a", "is", text)}


def test_dbpedia(turtle, triples):
    path = turtle(f"""
        <http://dbpedia.org/resource/Hi/Lo:_Live> dbo:artist dbr:Ida_Holm ; a dbo:Work, dbo:Album, <x:yago/Rare> .
        dbr:Ida_Holm a dbo:Agent, dbo:Animal, dbo:Person, owl:Thing ; dbo:abstract "A singer."@en ;
            dbo:birthPlace dbr:Perth ; dbp:birthPlace "Perth"@en ; dbp:name "Ida Holm"@en ; foaf:surname "Holm"@en ;
            dbp:quote "{"la " * 80}"@en ; dbo:wikiPageWikiLink dbr:Song ; dbo:wikiPageID 7 ;
            dbp:website <http://example.org/ida> ; <http://purl.org/dc/terms/subject> dbr:Category:Singers ;
            prov:wasDerivedFrom <http://en.wikipedia.org/wiki/Ida_Holm?oldid=1> ; dbo:termPeriod dbr:Ida_Holm__1 ;
            dbo:employer dbr:Tone_Ltd .
        dbr:Tone_Ltd rdfs:label "Tone Ltd"@en ; dbo:wikiPageRedirects dbr:Tone .
        dbr:Tone a dbo:Agent, dbo:Company, dbo:Organisation . dbr:Song a dbo:Work .
        dbr:Holm rdfs:label "Holm"@en ; dbo:wikiPageDisambiguates dbr:Ida_Holm .""")
    about_ida = {("Ida Holm", "birthPlace", "Perth"), ("Ida Holm", "employer", "Tone")}
    assert triples(path, by="name") == {("Hi/Lo: Live", "artist", "Ida Holm"), *about_ida}
    assert types(path) == {"Hi/Lo: Live": "Album", "Ida Holm": "Person", "Perth": "", "Tone": "Company"}
    assert list(read_knowledge(path).aliases["alias"]) == ["Tone Ltd"]


def test_text_that_spells_an_entity_means_it(turtle, write, triples):
    path = turtle('x:a x:in "perth", "Rome", "Cork", 1984 . x:b x:in "Rome" ; x:near x:r1 .')
    table = "id,name\nq,Perth\nnovel,1984\nhttp://example.org/r1,Rome\nr2,Rome\n"
    faults = []
    found = triples(path, write("e.csv", table), report=faults.append)
    found = {(head[-1], tail.rpartition("/")[2]) for head, relation, tail in found if relation == "in"}
    assert found == {("a", "q"), ("a", "Cork"), ("a", "1984"), ("b", "r1")}
    assert [(fault.source, "'Rome'" in fault.cause) for fault in faults] == [(path, True)]


@pytest.mark.parametrize(
    ("language", "fact", "aliases"),
    [
        ("en", ("Harbor Co", "seat", "Cologne"), ["Harbour Co"]),
        ("de", ("Harbor Co", "Sitz", "Köln"), ["Kölle"]),
    ],
)
def test_labels_follow_the_language_of_the_text(turtle, triples, language, fact, aliases):
    path = turtle("""wd:Q1 wdt:P1 wd:Q2 ; rdfs:label "Harbour Co"@en-GB, "Harbor Co"@en ; wdt:P2 "Allez"@fr .
        wd:Q2 rdfs:label "Cologne"@en, "Köln"@de, "Kolonia"@zh-classical ; skos:altLabel "Kölle"@de ; wdt:P31 wd:Q3 .
        wd:Q3 rdfs:label "city"@en, "Stadt"@de . wd:P1 rdfs:label "seat"@en, "based in"@en-gb, "Sitz"@de .""")
    assert triples(path, by="name", language=language) == {fact}
    assert list(read_knowledge(path, language=language).aliases["alias"]) == aliases
    assert types(path, language=language)[fact[2]] == "city"


def test_a_foreign_label_is_better_than_a_code_but_not_than_a_title(turtle, triples):
    path = turtle('wd:Q1 x:in x:Moscow ; rdfs:label "Jana Vogt"@de . x:Moscow rdfs:label "Moskau"@de .')
    assert triples(path, by="name") == {("Jana Vogt", "in", "Moscow")}


@pytest.mark.parametrize("bad", ["http://example.org/a|b", "http://example.org/a b", "http://example.org/50%"])
def test_a_bad_iri_costs_only_its_own_statement(turtle, write, triples, caplog, bad):
    files = (
        turtle(f"x:a x:in x:b ; x:at <{bad}> ;\n x:in x:c ."),
        write("kb.nt", f"<x:a> <x:in> <x:b> .\n<x:a> <x:at> <{bad}> .\n<x:a> <x:in> <x:c> .\n"),
    )
    for path in files:
        assert triples(path, by="name") == {("a", "in", "b"), ("a", "in", "c")}
        assert f"{path}, line 2: statements with the IRI <{bad}> were left out" in caplog.text


def test_a_file_with_no_usable_fact_is_refused(turtle, write):
    with pytest.raises(IrmieError, match="holds no facts"):
        read_knowledge(turtle('wd:Q1 wdt:P373 "Perth" .'))
    with pytest.raises(IrmieError, match="line 1: statements with the IRI <a>"):
        read_knowledge(write("kb.nt", "<a> <b> <c> .\n"))


def test_a_folder_of_rdf_files_is_one_graph(turtle, triples, tmp_path):
    for number, line in enumerate(WIKIDATA.splitlines()):
        turtle(line, f"{number}.ttl")
    assert triples(tmp_path, by="name") == {("Ida Holm", "birthplace", "Perth")}
    (tmp_path / "facts.csv").write_text("head,relation,tail\na,in,b\n")
    with pytest.raises(IrmieError, match="mixes formats"):
        triples(tmp_path)
