"""The script of a study's steps gives the same tree."""

from contextlib import suppress
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from learners import Refusal, Study, from_frame, read_table
from learners.study import edits

NASTY = "x\"'\\\nraise SystemExit # {0} <b>"


def table(seed, rows=300):
    random = np.random.default_rng(seed)
    frame = pd.DataFrame(
        {
            "a": random.normal(size=rows).round(2),
            "b": random.integers(0, 9, rows),
            "it's": random.choice(['lo"w', "mid", "hi\\gh"], rows),
            "day": pd.Timestamp("2024-01-01") + pd.to_timedelta(random.integers(0, 99, rows), "D"),
        }
    )
    frame["y"] = np.where(frame.a + frame.b / 4 + random.normal(size=rows) > 1.3, "bad", "good")
    return frame.assign(a=frame.a.mask(random.random(rows) < 0.1))


def edits_of(study, random, other):
    node = int(random.choice(np.flatnonzero(study.state.pruned.present)))
    below = str(random.choice(["keep", "regrow", "leaves"]))
    return [
        lambda: study.cut(node),
        lambda: study.restore(node),
        lambda: study.restore(),
        lambda: study.prune(str(random.choice(["auto", "mdl", "reduced-error"]))),
        lambda: study.prune("c45", raising=True, confidence=0.1),
        lambda: study.prune("cost-complexity", alpha=0.004),
        lambda: study.adjust(risk="impurity").prune_to(int(random.integers(3, 12))),
        lambda: study.prune_to_step(2),
        lambda: study.record(edits.next_larger(study.state, study.pricing)),
        lambda: study.merge_leaves(),
        lambda: study.round_thresholds(),
        lambda: study.raise_subtree(node),
        lambda: study.regrow(node),
        lambda: study.lock(node),
        lambda: study.override(int(study.state.pruned.leaf_nodes[0]), "bad"),
        lambda: study.annotate(node, NASTY, NASTY),
        lambda: study.choose_event("good"),
        lambda: study.derive("a b", "a * b"),
        lambda: study.remove_column("a b"),
        lambda: study.derive("more", "a + 1").regrow(0).rederive("more", "a + b"),
        lambda: study.mark_missing("b", 7).unmark_missing("b", 7, other.with_name("it's.csv")),
        lambda: study.keep_rows("b > 0"),
        lambda: study.mark_missing("b", 8),
        lambda: study.order("it's", ['lo"w', "mid", "hi\\gh"]),
        lambda: study.label("a", NASTY).label("y", levels={"bad": "Defaulted"}),
        lambda: study.grow(max_depth=4, algorithm=str(random.choice(["cart", "chaid", "c45"]))),
        lambda: study.undo(),
        lambda: study.use_file("validation", other),
        lambda: study.refresh(other),
        lambda: study.refit_on_all_rows(),
        lambda: study.split(node, below=below),
        lambda: study.split(0, "a", threshold=[-0.5, 0.5], gaps="own", below=below),
        lambda: study.split(0, "day", threshold="2024-02-10", below=below),
        lambda: study.split(0, "it's", groups=[['lo"w'], ["mid", "hi\\gh"]], below=below),
        lambda: study.set_costs({"bad": {"good": 3}}, "balanced"),
        lambda: study.set_direction("b", "up"),
        lambda: study.draw_line(share=0.3),
    ]


def run(script, **names):
    exec(script, names)
    return names["study"]


def described(study):
    state = study.state
    rows = [part.tolist() for part in vars(state.partition).values()]
    return study.rules(), study.export("json")[0], state.locked.tolist(), dict(state.remarks), rows


@pytest.mark.parametrize("seed", range(10))
def test_random_edits_are_repeated_also_after_saving(seed, tmp_path):
    random = np.random.default_rng(seed)
    path, other = tmp_path / "it's.csv", tmp_path / "other.csv"
    table(seed).to_csv(path, index=False, sep=";")
    table(seed + 100).to_csv(other, index=False, sep=";")
    study = Study(read_table(path, separator=";")).grow("y", folds=3, seed=seed)
    for _ in range(14):
        choices = edits_of(study, random, other)
        with suppress(Refusal):
            choices[random.integers(len(choices))]()
    script = study.script(other, path)
    assert described(run(script)) == described(study), script
    study.save(tmp_path / "saved.secateur")
    assert Study.open(tmp_path / "saved.secateur").script(other, path) == script


def test_a_study_saved_without_steps_is_written_as_it_stands():
    frame = table(0)
    study = Study(from_frame(frame)).grow("y", max_depth=3).cut(1).annotate(1, "low").override(1, "bad")
    older = Study(study.dataset).record(replace(study.state, steps=()))
    assert described(run(older.script(), frame=frame)) == described(study)
    with pytest.raises(Refusal, match="before Secateur kept its steps"):
        older.start_from_root().script()


def test_a_script_is_short_and_leaves_out_what_was_undone():
    frame = table(0)
    study = Study(from_frame(frame)).mark_missing("b", 8).grow("y", max_depth=3)
    study.prune_to(3).prune_to(6).cut(1).restore(1).lock(0)
    assert study.script().splitlines()[3:] == [
        'study.mark_missing("b", "8")',
        'study.grow("y", max_depth=3)',
        "study.prune_to(6)",
        "study.lock(0)",
    ]
    assert described(run(study.script(), frame=frame)) == described(study)
