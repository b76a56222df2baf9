"""In a large table, a question about some records is answered without scoring all of them."""

from dataclasses import replace

import pytest
from matching_support import answer, groups
from sqlgen.matching.job import Job

from sqlgen import matching


def take_as_large(monkeypatch):
    monkeypatch.setattr("sqlgen.matching.job.LARGE_TABLE", 0)
    monkeypatch.setattr("sqlgen.matching.labelling_sets._DRAWN_PER_SET", 20)
    monkeypatch.setattr(Job, "pairs", property(lambda _: pytest.fail("all the candidates were found")))


@pytest.mark.parametrize("margins", [{}, {"offset": 0.3, "lead": 0.5}])
def test_explain_says_what_a_whole_run_does(trained, monkeypatch, margins):
    model = replace(trained.model, margins=margins)
    first, *_, last = sorted(max(groups(trained.result), key=len))
    whole = matching.explain(trained.records, first, last, model=model)
    take_as_large(monkeypatch)
    assert whole.matched and str(matching.explain(trained.records, first, last, model=model)) == str(whole)


def test_sets_come_from_a_draw_and_evaluate_as_in_a_whole_run(trained, monkeypatch, tmp_path):
    labels = [tmp_path / "labels.csv"]
    with monkeypatch.context() as patch:
        take_as_large(patch)
        sets = matching.labeling_sets(trained.records, model=trained.model)
        answer(sets, trained.truth, labels[0])
        partial = matching.evaluate(trained.records, model=trained.model, labels=labels)
    assert (len(sets), partial.sets, partial.true_positives > 10) == (100, 10, True)
    assert partial == matching.evaluate(trained.records, model=trained.model, labels=labels)
