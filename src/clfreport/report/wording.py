"""The sentences of page one. Each follows from a rule over the results, and claims no more than the tests allow."""

import math
from datetime import date

from clfreport.metrics import catalog
from clfreport.metrics.catalog import in_sentence
from clfreport.report.view import View, amount, isolated, percent
from clfreport.results import Change, GateResult, SliceResult
from clfreport.text import plural, series, shorten


def long_date(text: str) -> str:
    day = date.fromisoformat(text)
    return f"{day.day} {day:%B %Y}"


def scope(view: View) -> str:
    results = view.results
    kinds = plural(len(results.classes), *(("label",) if view.multilabel else ("class", "classes")))
    return " · ".join([plural(len(results.models), "model"), plural(view.best.n, "test row"), kinds])


def verdict(view: View) -> list[str]:
    """The headline, then how good and how sure, then the requirements."""
    results, leader = view.results, view.who(view.leader)
    value = view.best.metrics[results.metric].value
    tied = [rank.model for rank in results.ranking[1:] if rank.tied_with_best]
    level = [m for m in view.order if results.models[m].metrics[results.metric].value == value]
    ranked = [m for m in view.order if results.models[m].metrics[results.metric].value is not None]
    top = "highest" if catalog.metric(results.metric).higher_is_better else "best"
    if len(view.order) == 1:
        sentences = [_accuracy(view, leader)]
    else:
        if len(ranked) < 2:
            headline = (
                f"The models cannot be ranked, since {view.term(results.metric)} is undefined for "
                f"{'all but one' if ranked else 'all'} of them."
            )
        elif len(level) > 1:
            headline = (
                f"{series(map(view.who, level), most=3)} share the {top} score, and this test set cannot separate them"
            )
            rest = [view.who(m) for m in tied if m not in level]
            headline += f" from each other or from {series(rest, 'or', 3)}." if rest else "."
        elif tied:
            headline = (
                f"{leader} scores {top}, but this test set cannot separate it from "
                f"{series(map(view.who, tied), 'or', 3)}."
            )
        else:
            others = view.who(ranked[1]) if len(ranked) == 2 else f"the other {len(ranked) - 1} models"
            headline = f"{leader} scores {top}, and is clearly ahead of {others}."
        sentences = [headline, _accuracy(view, "It" if len(level) == 1 and len(ranked) > 1 else leader)]
    return [sentence for sentence in (*sentences, _sureness(view), _guessing(view), *requirements(view)) if sentence]


def metric_in_brief(view: View) -> str:
    name = view.results.metric
    found = catalog.metric(name)
    meanings = {
        "macro_f1": "rewards finding each class and being right when naming it, and counts every class the same",
        "weighted_f1": "rewards finding each class and being right when naming it, and counts a class by its rows",
    }
    meaning = meanings.get(name) or (
        "is " + in_sentence(found.question) if found.base else f"asks: {in_sentence(found.question)}"
    )
    return (
        f"{view.title(name)} {meaning}{'' if meaning.endswith('?') else '.'} "
        f"{'Higher' if found.higher_is_better else 'Lower'} is better. "
        f"The {view.level} interval is where the score would likely lie on much more data of this kind."
    )


def close_race(view: View) -> str:
    rival = next((rank.model for rank in view.results.ranking[1:] if rank.tied_with_best), None)
    if rival is None:
        return ""
    needed = view.tests[view.leader, rival, view.results.metric].rows_to_settle
    text = "“Too close to call” does not mean equal: the gap may be real, but these rows cannot show it."
    if needed and needed > 1000 * view.best.n:
        return f"{text} The gap to {view.who(rival)} is too small for any test set of a practical size."
    if needed and needed > view.best.n:
        return f"{text} If the gap to {view.who(rival)} holds, about {needed:,} test rows would settle it."
    return text


def other_leaders(view: View) -> str:
    """Who would lead under another averaging."""
    results, found = view.results, dict[str, list[str]]()
    base = catalog.metric(results.metric).base or "f1"
    for name in dict.fromkeys([f"macro_{base}", f"weighted_{base}", f"micro_{base}", "balanced_accuracy", "accuracy"]):
        values = {m: e.value for m in view.order if (e := results.models[m].metrics.get(name)) and e.value is not None}
        if view.leader in values:
            sign = catalog.metric(name).sign
            first = max(values, key=lambda model: sign * values[model])
            found.setdefault(first, []).append(view.term(name))
    found.pop(view.leader, None)
    leads = [f"{view.who(model)} comes first on {series(terms)}" for model, terms in found.items()]
    return f"The leader changes with the averaging: {'; '.join(leads[:2])}." if leads else ""


def failings(view: View) -> list[str]:
    """Where the leader goes wrong, in natural counts."""
    model, points = view.best, []
    mistakes = view.mistakes(model)
    if mistakes and not view.binary:
        count, truth, answer = mistakes[0]
        total = sum(n for n, *_ in mistakes)
        what = (
            f"take {view.called(truth)} for {view.called(answer)}"
            if answer
            else f"give no valid answer for {view.called(truth)}"
        )
        size = (
            f"{percent(count / total, 0)} of the weight of its errors"
            if view.weighted
            else f"{count:,} of its {plural(total, 'error')}"
        )
        shared = len(mistakes) > 1 and mistakes[1][0] == count
        points.append(f"{'One of its commonest mistakes' if shared else 'Its commonest mistake'} is to {what}: {size}.")
    weakest = view.positive or view.weakest(model)[0]
    found, called = model.per_class[weakest], view.called(weakest)
    opening = "" if view.positive else f"Its weakest {'label' if view.multilabel else 'class'} is {called}. "
    if found.fn or found.fp:
        missed = f"It misses {_of(view, found.fn, found.support, f'rows that truly are {called}')}"
        wrong = f"it is wrong about {_of(view, found.fp, found.tp + found.fp, f'rows that it calls {called}')}"
        never = f"it never names {called}"
        wrong = wrong if found.fp else f"it is right whenever it names {called}"
        points.append(f"{opening}{missed}, and {wrong if found.tp + found.fp else never}.")
    invalid = model.answers.blank + model.answers.left_out + model.answers.off_list
    if invalid:
        points.append(f"In {plural(invalid, 'row')} its answer is missing or is no class. These count as wrong.")
    return [point for point in (*points, weakest_slice(view)) if point]


def weakest_slice(view: View) -> str:
    slices = [(name, value, found) for name, own in view.best.slices.items() for value, found in own.items()]
    judged = [entry for entry in slices if not entry[2].too_small and entry[2].metrics["accuracy"].value is not None]
    if not judged:
        return "No group of rows is large enough to judge by itself." if slices else ""
    name, value, found = min(judged, key=lambda entry: slice_order(entry[2]))
    accuracy = found.metrics["accuracy"].value or 0
    if accuracy == 1:
        return ""
    figure = f"{percent(accuracy)} right on {plural(found.n, 'row')}"
    if found.worse_on == ["recall"]:
        figure = f"it finds {percent(found.metrics['recall'].value or 0)} of {view.called(view.positive or '')} there"
    claim = "That is clearly worse than on the other rows." if found.worse_on else "That gap could be chance."
    return f"Its weakest group is “{isolated(shorten(value))}” ({shorten(name)}): {figure}. {claim}"


def slice_order(found: SliceResult) -> tuple[bool, bool, float]:
    """Those shown to be worse, then by accuracy; those too small to judge come last."""
    return found.too_small, not found.worse_on, found.metrics["accuracy"].value or 0


def changes(view: View) -> list[str]:
    past, metric = view.results.history, view.results.metric
    if not past or not (change := past.changes.get(view.leader, {}).get(metric)):
        return []
    points = [f"Since {long_date(past.previous[view.leader])}, its {view.term(metric)} {_moved(view, change, metric)}"]
    lines = [(f"its {view.term(metric)}", past.trend.get(view.leader, {}), metric)]
    lines += [
        (f"its accuracy in “{isolated(value)}”", line, "accuracy")
        for own in past.slice_trend.values()
        for value, line in own.items()
    ]
    for subject, line, name in lines:
        days = list(line)
        whole = Change(line[days[0]], line[days[-1]]) if len(days) > 2 else None
        if whole and beyond_chance(whole) and len(points) < 3:
            points.append(
                f"Over the {len(days)} runs since {long_date(days[0])}, {subject} {_moved(view, whole, name)}"
            )
    if past.mix_shifted:
        label = max(past.mix_shifted, key=lambda label: abs(past.mix[label][1] - past.mix[label][0]))
        then, now = past.mix[label]
        points.append(
            f"The mix of classes has shifted: {view.called(label)} went from {percent(then)} to {percent(now)} of "
            "the rows."
        )
    return points


def beyond_chance(change: Change) -> bool:
    """Whether the gap is larger than the two intervals allow for."""
    if change.before.value is None or change.after.value is None:
        return False
    lower, higher = sorted((change.before, change.after), key=lambda estimate: estimate.value or 0)
    reach = math.hypot((lower.high or 0) - (lower.value or 0), (higher.value or 0) - (higher.low or 0))
    return abs(change.after.value - change.before.value) > reach


def requirement(view: View, gate: GateResult) -> str:
    """What a gate measures."""
    text = view.title(gate.metric)
    if gate.label:
        text = (
            f"{catalog.metric(gate.metric.removeprefix(catalog.COARSE), of_class=True).title} of "
            f"{view.called(gate.label)}"
        )
    return f"{text}, {gate.slice}: {isolated(gate.slice_value or '')}" if gate.slice else text


def _accuracy(view: View, subject: str) -> str:
    model = view.best
    share = model.metrics["accuracy"].value or 0
    every = "every label right in " if view.multilabel else ""
    right = "" if view.multilabel else " right"
    if view.weighted:
        return f"{subject} gets {every}{percent(share)} of the rows{right}, counted by weight."
    if share == 1:
        return f"{subject} makes no mistake on {'this one row' if model.n == 1 else f'these {model.n:,} rows'}."
    hits = model.n - round(
        model.row_totals["misclassification_rate"][0]
        if view.multilabel
        else sum(c.fn for c in model.per_class.values())
    )
    return f"{subject} gets {every}{hits:,} of {plural(model.n, 'row')}{right} ({percent(share)})."


def _sureness(view: View) -> str:
    found = view.best.metrics["accuracy"]
    if found.low is None or found.high is None:
        return ""
    if found.value == 1:
        return f"On more data of this kind it could still be right as little as {percent(found.low)} of the time."
    return f"On more data of this kind, expect {percent(found.low)} to {percent(found.high)}."


def _guessing(view: View) -> str:
    ours, theirs = view.best.metrics["accuracy"], view.results.majority.get("accuracy")
    if not theirs or theirs.value is None or ours.value is None or (ours.low or 0) > theirs.value or ours.value == 1:
        return ""
    always = f"always giving the commonest answer ({percent(theirs.value)} right)"
    kappa = view.best.metrics.get("kappa")
    if ours.value > theirs.value:
        return f"These rows cannot show that it beats {always}."
    if kappa and (kappa.low or 0) > 0:
        return f"It does better than chance, but gets no more rows right than {always}."
    return f"That is {'no better' if ours.value == theirs.value else 'worse'} than {always}."


def requirements(view: View) -> list[str]:
    gates = view.results.gates
    if not gates:
        return ["No requirement was set for what is good enough."]
    own = {gate.gate for gate in gates if gate.model == view.leader and gate.passed is not None}
    failed = {gate.gate for gate in gates if gate.model == view.leader and gate.passed is False}
    open_ = {gate.gate for gate in gates if gate.model == view.leader} - own
    others = list(
        dict.fromkeys(view.who(gate.model) for gate in gates if gate.passed is False and gate.model != view.leader)
    )
    sentences = []
    if own:
        judged = " that could be judged" if open_ else ""
        whole = (
            "the one requirement"
            if len(own) == 1
            else "both requirements"
            if len(own) == 2
            else f"all {len(own)} requirements"
        )
        partly = f"misses {len(failed)} of the {len(own)} requirements"
        sentences.append(
            f"It {f'meets {whole}' if not failed else f'misses {whole}' if failed == own else partly}{judged}."
        )
    elif open_:
        sentences.append("None of its requirements could be judged.")
    if others:
        sentences.append(f"Requirements are {'also ' if failed else ''}missed by {series(others, most=3)}.")
    return sentences


def _of(view: View, part: float, whole: float, things: str) -> str:
    """6 of the 87 rows …, with the rate in every 100 where that helps."""
    if not part:
        return f"none of the {things}"
    base = next((base for base in (100, 1000, 10_000, 100_000) if part / whole * base >= 1), 1_000_000)
    rate = f"{min(max(round(part / whole * base), 1), base - (part < whole)):,} of every {base:,}"
    if view.weighted:
        return f"{rate} {things}, by weight"
    counted = f"{amount(part)} of the {amount(whole)} {things}"
    return f"{counted} ({rate})" if whole > 100 else counted


def _moved(view: View, change: Change, metric: str) -> str:
    before, after = (view.number(end.value, metric) for end in (change.before, change.after))
    if before == after:
        return f"stayed at {after}."
    if change.before.value is None or change.after.value is None:
        return f"went from {before} to {after}, where a dash is undefined."
    verb = "rose" if change.after.value > change.before.value else "fell"
    return (
        f"{verb} from {before} to {after}, which "
        f"{'is more than chance explains' if beyond_chance(change) else 'could be chance'}."
    )
