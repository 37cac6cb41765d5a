"""Record J48's or rpart's result on one of the TABLES: python -m tests.expected.record TABLE RUN..."""

import gzip
import io
import json
import subprocess
import sys
from fractions import Fraction
from pathlib import Path
from tempfile import TemporaryDirectory

import pandas as pd

from tests.expected.tables import FOLDER, TABLES

J48_OPTIONS = {"j48-unpruned": ["-U"], "j48-no-raising": ["-S"], "j48-default": []}


def levels_of(column):
    return None if pd.api.types.is_numeric_dtype(column) else sorted(column.dropna().unique())


def coded(X, y):
    """The table with plain column and level names, which sort alike in every program and locale."""
    table = X.set_axis([f"x{at}" for at in range(X.shape[1])], axis=1).assign(y=y)
    for name in table:
        if levels := levels_of(table[name]):
            table[name] = table[name].map({level: f"v{code:03}" for code, level in enumerate(levels)})
    return table


def output_of(command, text, *options):
    with TemporaryDirectory() as folder:
        path = Path(folder, "table")
        path.write_text(text)
        return subprocess.check_output([*command, path, *options], text=True)


def j48(X, y, options):
    table = coded(X, y)
    classes = levels_of(y)
    lines = ["@relation table"]
    for name in table:
        levels = levels_of(table[name])
        lines.append(f"@attribute {name} " + ("{" + ",".join(levels) + "}" if levels else "numeric"))
    lines += ["@data", table.to_csv(header=False, index=False, na_rep="?")]
    command = ["java", "-cp", "/usr/share/java/weka.jar", FOLDER / "RecordJ48.java"]
    result = json.loads(output_of(command, "\n".join(lines), *options))

    def name_parts(node):
        node.update(weight=sum(node["counts"]), prediction=classes[node["prediction"]])
        if "children" in node:
            node["feature"] = X.columns[node["feature"]]
            if levels := levels_of(X[node["feature"]]):
                del node["threshold"]
                node["categories"] = [[level] for level in levels]
            for child in node["children"]:
                name_parts(child)
                if not child["weight"]:  # an empty leaf predicts its parent's class
                    child["prediction"] = node["prediction"]

    name_parts(result["tree"])
    result["predictions"] = [classes[label] for label in result["predictions"]]
    return {"peer": "Weka 3.6.14 J48", "options": options, **result}


def rpart(X, y):
    text = output_of(["Rscript", FOLDER / "record_rpart.R"], coded(X, y).to_csv(index=False))
    records = pd.read_csv(io.StringIO(text)).itertuples(index=False)
    classes = levels_of(y)

    def subtree():
        record = next(records)
        node = {"weight": record.wt, "risk": record.dev}
        if classes:
            node.update(counts=[int(n) for n in record.counts.split()], prediction=classes[record.yval - 1])
        else:
            node.update(mean=record.yval, sse=record.dev)
        if record.var == "<leaf>":
            return node
        node.update(feature=X.columns[int(record.var[1:])], children=[subtree(), subtree()])
        if levels := levels_of(X[node["feature"]]):
            sides = list(zip(levels, record.sides, strict=False))
            groups = [[level for level, side in sides if side == wanted] for wanted in "LR"]
            node["categories"] = sorted(groups)
            swapped = groups != sorted(groups)
        else:
            node["threshold"] = record.index
            swapped = record.ncat > 0  # rpart's left child has the larger values
        if swapped:
            node["children"].reverse()
        return node

    tree = subtree()
    options = {"minsplit": 20, "minbucket": 7}
    return {"peer": "rpart 4.1.19", "options": options, "tree": tree, "exact_cp_table": exact_cp_table(tree)}


def exact_cp_table(root):
    """Weakest-link pruning in rational arithmetic, smallest tree first."""
    collapsed = set()

    def measure(node, links):
        """Return the subtree's risk and leaves, and put the strength of each of its links in `links`."""
        if "children" not in node or id(node) in collapsed:
            return Fraction(node["risk"]), 1
        risk, leaves = map(sum, zip(*(measure(child, links) for child in node["children"]), strict=True))
        links[id(node)] = (Fraction(node["risk"]) - risk) / (leaves - 1)
        return risk, leaves

    table = []
    alpha = 0
    while True:
        links = {}
        risk, leaves = measure(root, links)
        table.append({"cp": alpha / root["risk"], "splits": leaves - 1, "relative_risk": risk / root["risk"]})
        if not links:
            return table[::-1]
        alpha = min(links.values())
        collapsed.update(node for node, strength in links.items() if strength == alpha)


def record(name, run):
    X, y = TABLES[name]()
    return rpart(X, y) if run == "rpart" else j48(X, y, J48_OPTIONS[run])


if __name__ == "__main__":
    name, *runs = sys.argv[1:]
    for run in runs:
        text = json.dumps(record(name, run), separators=(",", ":"), default=float)
        (FOLDER / f"{name}.{run}.json.gz").write_bytes(gzip.compress(text.encode(), mtime=0))
