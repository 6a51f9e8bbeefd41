"""Writes the binary tables that the tests read. Needs pandas, pyarrow and openpyxl."""

import datetime
from decimal import Decimal
from pathlib import Path

import numpy as np
import pandas as pd

HERE = Path(__file__).parent


def write_parquet() -> None:
    columns = {
        "id": ["007", "7", None],
        "big": np.array([2**64 - 1, 0, 1], dtype=np.uint64),
        "single": np.array([0.1, 1.234, np.nan], dtype=np.float32),
        "half": np.array([-1.5, 0, 2048], dtype=np.float16),
        "double": [123456789.0, 1e-30, -2.5],
        "flag": [True, False, True],
        "price": [Decimal("-12.50"), Decimal("0.05"), None],
        "day": [datetime.date(2020, 2, 29), None, None],
        "time": pd.to_datetime(["1969-12-31 23:59:59.5", None, None]),
        "class": pd.Categorical(["a", "b", "a"]),
        "vector": [[1.5, None], [], None],
    }
    pd.DataFrame(columns, index=[4, 9, 5]).to_parquet(HERE / "types.parquet", row_group_size=2)
    pd.DataFrame({"n": range(700)}).to_parquet(HERE / "long.parquet", row_group_size=300, compression="zstd")


def write_xlsx() -> None:
    rows = [
        ["Assay 7"],
        [],
        [" ID", "smiles", "y"],
        ["007", "CCO ", 1234.5678],
        [],
        [7, "CCN"],
        [8, "C", True],
    ]
    with pd.ExcelWriter(HERE / "book.xlsx") as book:
        pd.DataFrame().to_excel(book, sheet_name="Empty")
        pd.DataFrame(rows).to_excel(book, sheet_name="Data", header=False, index=False)
        book.sheets["Data"]["C4"].number_format = "#,##0.0"
        pd.DataFrame({"note": ["x"]}).to_excel(book, sheet_name="Notes", index=False)


if __name__ == "__main__":
    write_parquet()
    write_xlsx()
