"""One interval and one test, worked with the run's numbers."""

from clfreport.metrics.expression import ONE, Expr, Number, Root
from clfreport.metrics.worked import line, number, symbol
from clfreport.report.blocks import Block, Formula, Group, Heading, Text
from clfreport.report.view import View, p_value
from clfreport.results import SIGNIFICANCE, Comparison
from clfreport.statistics.distributions import normal_quantile
from clfreport.text import plural

_TWO, _FOUR = Number(2), Number(4)


def build(view: View, model: str) -> list[Block]:
    other = view.rival if model == view.leader else view.leader
    return [*_interval(view, model), *(_test(view, model, other) if other else [])]


def _interval(view: View, name: str) -> list[Block]:
    model, digits = view.results.models[name], view.options.digits
    found = model.metrics["accuracy"]
    if found.value is None or found.low is None or found.high is None:
        return []
    z = normal_quantile((1 + view.results.confidence) / 2)
    text = (
        f"Another test set would give a somewhat different {view.term('accuracy')}. Wilson's interval holds the "
        "true values from which "
        f"this one, p, lies within z = {z:.2f} standard errors; {view.level} of such intervals hold the truth."
    )
    size = float(model.n)
    if view.weighted or view.results.data.groups:
        end = found.low if found.value > 0.5 else found.high
        size = z * z * end * (1 - end) / (found.value - end) ** 2  # Wilson's equation, solved for n
        cause = "Related rows" if view.results.data.groups else "Unequal weights"
        text += (
            f" {cause} carry less evidence than independent, equal rows, so n is the effective number of rows, not "
            f"{model.n:,}."
        )
    p, n, zz = number(found.value, digits + 2), number(size, 1), number(z * z, 4)

    def bound(p: Expr, n: Expr, zz: Expr, upper: bool) -> Expr:
        centre, reach = _TWO * n * p + zz, Root(zz * (zz + _FOUR * n * p * (ONE - p)))
        return (centre + reach if upper else centre - reach) / (_TWO * (n + zz))

    symbols = symbol("p"), symbol("n"), symbol("z²")
    ends = [
        Formula(title, "", line([bound(*symbols, upper), bound(p, n, zz, upper)], digits, end))
        for title, upper, end in (("Lower end", False, found.low), ("Upper end", True, found.high))
    ]
    return [Group([Heading(f"An interval: {view.term('accuracy')}"), Text(text), ends[0]]), ends[1]]


def _test(view: View, one: str, other: str) -> list[Block]:
    blocks: list[Block] = []
    a, b, digits = view.who(one), view.who(other), view.options.digits
    for metric in dict.fromkeys(["accuracy", view.results.metric]):
        test = view.tests[one, other, metric]
        if test.p is None or test.difference is None or not test.standard_error:
            continue
        heading = Heading(f"A test: {a} against {b} on {view.term(metric)}")
        if test.test == "mcnemar":
            blocks.append(Group([heading, *_mcnemar(view, test, one, other), Text(_conclusion(view, test))]))
            continue
        how = (
            "Only totals are known, so the standard error adds up the luck of the two results."
            if test.test == "unpaired"
            else (
                "Both saw the same rows, so the standard error comes from how differently each "
                f"{'group' if view.results.data.groups else 'row'} moves the two scores."
            )
        )
        gap = view.lead(one, other, metric).value or 0
        steps = [
            symbol("difference") / symbol("standard error"),
            number(gap, digits + 2) / number(test.standard_error, digits + 2),
        ]
        blocks.append(
            Group(
                [
                    heading,
                    Text(how),
                    Formula("The gap in standard errors", "", line(steps, 2)),
                    Text(_conclusion(view, test)),
                ]
            )
        )
    return blocks


def _mcnemar(view: View, test: Comparison, one: str, other: str) -> list[Block]:
    ours, theirs = (test.only_a or 0, test.only_b or 0)[:: 1 if test.a == one else -1]
    text = (
        "Rows that both get right, or both get wrong, say nothing about which is better. "
        f"Only {view.who(one)} is right on {plural(ours, 'row')}, and only {view.who(other)} on {theirs:,}. "
        "If they were equally good, each such row would be a coin toss (McNemar's test)."
    )
    steps = [
        (symbol("only the first right") - symbol("only the second right")) / symbol("all rows"),
        (number(ours, 0) - number(theirs, 0)) / number(view.results.models[one].n, 0),
    ]
    return [Text(text), Formula("The difference in accuracy", "", line(steps, view.options.digits))]


def _conclusion(view: View, test: Comparison) -> str:
    def stated(p: float | None) -> str:
        return f"p {p_value(p).replace('<', '< ')}" if (p or 0) < 0.001 else f"p {'=' if p == 1 else '≈'} {p_value(p)}"

    pairs = len(view.order) * (len(view.order) - 1) // 2
    text = f"Between equally good models, the chance of a gap at least this wide is {stated(test.p)}."
    text += f" Allowing for the {pairs:,} pairs that were tested, {stated(test.p_adjusted)}." * (pairs > 1)
    clear = (test.p_adjusted or 0) < SIGNIFICANCE
    return (
        f"{text} That is {'under' if clear else 'not under'} {SIGNIFICANCE}, so the gap is "
        f"{'clear' if clear else 'too close to call'}."
    )
