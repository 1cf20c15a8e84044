import socket

import pytest

from kb.review import reject
from kb.store import read_decisions
from pipeline.review.command import main


@pytest.mark.parametrize("name", ["irmie-work", "irmie-example"])
def test_imports_and_exports_in_the_default_workdir(database, tmp_path, monkeypatch, capsys, name):
    workdir = database.parent.rename(tmp_path / name)
    monkeypatch.chdir(tmp_path)
    (tmp_path / "in.csv").write_text("head,relation,tail,verdict\nfirm0,supplies,The Hub,no\nx,runs,y,yes\n")
    main(["--import", "in.csv", "--export", "out.csv"])
    assert capsys.readouterr().out.splitlines()[:2] == [
        "Decisions imported: 2.",
        "Decisions on facts that the last run does not have, kept all the same: line 3 (x runs y).",
    ]
    with pytest.raises(SystemExit, match=r"in\.csv"):
        main(["--export", "in.csv"])
    assert ("firm0", "supplies", "hub", "reject") in read_decisions(workdir / "kb.sqlite")
    assert len((tmp_path / "out.csv").read_text().splitlines()) == 3


def test_errors_give_cause_and_remedy(database, tmp_path):
    with pytest.raises(SystemExit, match=r"no run has finished here\. Run FullIRMIE"):
        main(["--workdir", str(tmp_path / "none")])
    with pytest.raises(SystemExit, match="not a port"):
        main([str(database.parent), "--port", "70000"])
    with socket.create_server(("127.0.0.1", 0)) as taken, pytest.raises(SystemExit, match="Choose another with --port"):
        main([str(database.parent), "--port", str(taken.getsockname()[1])])


def test_stopping_brings_the_report_up_to_date(server, database):
    reject(database, "firm0", "supplies", "hub")
    server.terminate()
    assert server.wait(60) == 0
    report = database.with_name("report.html").read_text(encoding="utf-8")
    assert "firm1" in report
    assert "firm0" not in report
