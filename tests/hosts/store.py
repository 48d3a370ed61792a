"""A small Python project, in which Payments may use the service of Orders and not its tables."""

import json
from collections.abc import Mapping
from pathlib import Path

# In the full boundaries of Payments, and not in the reminder that follows an edit.
BOUNDARY = "Asks Orders for the amount, so that prices are worked out in one place."
CHARGE = "store/payments/charge.py"
NOTEBOOK = "store/payments/report.ipynb"
ALLOWED = "from store.orders.service import get_total"
FORBIDDEN = "from store.orders.tables import ROWS"

CELL = {"id": "first", "cell_type": "code", "metadata": {}, "source": "", "outputs": []}

FILES = {
    "pyproject.toml": '[project]\nname = "store"\n',
    "store/__init__.py": "",
    "store/orders/__init__.py": "",
    "store/orders/CONCEPT.md": """\
# concept: Orders

## purpose
Record what a customer has agreed to buy.

## actions
### get_total [order: OrderId] => [cents: Number]
Sums the order's lines.

## dependencies
None

## public files
- `service.py`
""",
    "store/orders/service.py": "def get_total(order):\n    return 0\n",
    "store/orders/tables.py": "ROWS = []\n",
    "store/payments/__init__.py": "",
    "store/payments/CONCEPT.md": f"""\
# concept: Payments

## purpose
Take the money that an order costs.

## actions
### charge [order: OrderId] => [cents: Number]
Takes the order's total.

## interactions
- {BOUNDARY}

## dependencies
- Orders: totals, through get_total()
""",
    CHARGE: f"{ALLOWED}\n\n\ndef charge(order):\n    return get_total(order)\n",
    NOTEBOOK: json.dumps({"cells": [CELL], "metadata": {}, "nbformat": 4, "nbformat_minor": 5}),
}


def write(folder: Path, files: Mapping[str, str]) -> None:
    for path, text in files.items():
        (folder / path).parent.mkdir(parents=True, exist_ok=True)
        (folder / path).write_bytes(text.encode())
