import numpy as np
import pandas as pd
import pytest

from kb import store


@pytest.mark.parametrize("count", [0, 1, 63, 64, 65, 150, 333])
def test_every_row_is_stored_however_they_divide_into_statements(tmp_path, monkeypatch, count):
    monkeypatch.setattr(store, "_BATCH", 150)
    rows = [(f"r{n:03}", None if n % 3 else "A:B", n % 2 == 0, n, n / 4 if n % 5 else None) for n in range(count)]
    table = pd.DataFrame(rows, columns=["name", "signature", "one_valued", "given", "threshold"])
    table = table.astype({"name": "category", "signature": "str", "one_valued": bool, "threshold": np.float32})
    store.write_results(tmp_path / "kb.sqlite", {}, [("relations", table.assign(not_a_column=1))])
    with store.connect(tmp_path / "kb.sqlite") as connection:
        assert connection.exec_driver_sql(f"SELECT {', '.join(table)} FROM relations ORDER BY name").all() == rows
