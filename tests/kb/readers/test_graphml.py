import pytest

from kb.errors import IrmieError
from kb.readers.load import read_knowledge

Y = 'xmlns:y="http://www.yworks.com/xml/graphml"'
NODES = '<node id="Bolt"/><node id="Ida"/>'


def graphml(keys, body, direction="directed"):
    start = f'<graphml xmlns="http://graphml.graphdrawing.org/xmlns" {Y}>'
    return f'{start}{keys}<graph edgedefault="{direction}">{body}</graph></graphml>'


def key(name, default=""):
    default = default and f"<default>{default}</default>"
    return f'<key id="r" for="edge" attr.name="{name}">{default}</key>'


def edge(relation="runs", attributes=""):
    data = relation and f'<data key="r">{relation}</data>'
    return f'<edge source="Ida" target="Bolt" {attributes}>{data}</edge>'


def drawn(id_, label):
    return f'<node id="{id_}"><data key="n"><y:ShapeNode><y:NodeLabel>{label}</y:NodeLabel></y:ShapeNode></data></node>'


SAVED = {
    "undirected": graphml(key("relation"), NODES + edge(), "undirected"),
    "mixed": graphml(key("relation"), NODES + edge(attributes='directed="false"')),
    "default": graphml(key("relation", "runs"), NODES + edge("")),
    "default overruled": graphml(key("relation", "owns"), NODES + edge()),
    "nested": graphml(key("label"), f'<node id="g"><graph>{NODES}{edge()}</graph></node>'),
    "no namespace": f"<graphml>{key('label')}<graph>{NODES}{edge()}</graph></graphml>",
    **{name: graphml(key(name), NODES + edge()) for name in ("Edge Label", "labelE", "interaction")},
    "yEd": graphml(
        '<key id="n" for="node" yfiles.type="nodegraphics"/><key id="r" for="edge" yfiles.type="edgegraphics"/>',
        drawn("n0", "Bolt")
        + drawn("n1", "Ida")
        + edge("<y:Arc><y:EdgeLabel>runs</y:EdgeLabel></y:Arc>").replace("Ida", "n1").replace("Bolt", "n0"),
    ),
}


@pytest.mark.parametrize("name", SAVED)
def test_every_way_of_saving_gives_the_same_fact(write, triples, name):
    assert triples(write("g.graphml", SAVED[name]), by="name") == {("Ida", "runs", "Bolt")}


def test_names_and_types_as_neo4j_writes_them(write):
    node = '<node id="Ida"><data key="labels">:Person:Chief</data><data key="name">Ida Holm</data></node>'
    entities = read_knowledge(write("g.graphml", graphml(key("label"), node + edge()))).entities
    assert entities.to_numpy().tolist() == [["Bolt", "Bolt", ""], ["Ida", "Ida Holm", "Person"]]


def test_a_relation_that_cannot_be_found_is_asked_for(write, triples):
    path = write("g.graphml", graphml(key("How"), NODES + edge()))
    assert triples(path, columns={"relation": "How"}) == triples(path, relation="runs") == {("Ida", "runs", "Bolt")}
    with pytest.raises(IrmieError, match="no edge has a relation"):
        triples(path)
    with pytest.raises(IrmieError, match="from 'Ida' to 'Bolt' has no relation"):
        triples(write("g.graphml", graphml(key("label"), NODES + edge() + edge(""))))
