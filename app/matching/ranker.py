"""Score the rows of a table."""

import numpy as np

from app.matching.features import Table
from app.matching.vectors import Floats


def confidences(table: Table) -> Floats:
    middle = 1.45 if table.has_meaning else 0.7
    return 1 / (1 + np.exp(-6 * (table.columns["likeness"] + 0.1 * table.columns["is_open"] - middle)))
