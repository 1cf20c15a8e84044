import json

import pytest

import irmie
from pipeline.job.checksums import write_checksums


@pytest.mark.parametrize(
    ("change", "said"),
    [({"features": {"fine": 0}}, "version 0 of the 'fine' features"), ({"format": 99}, "a newer irmie")],
)
def test_a_model_that_would_score_wrongly_is_refused(example_workdir, change, said):
    (path,) = example_workdir.glob("models/*/model.json")
    path.write_text(json.dumps(json.loads(path.read_text()) | change))
    write_checksums(path.parent, [path])
    with pytest.raises(irmie.IrmieError, match=said):
        irmie.load(example_workdir)
