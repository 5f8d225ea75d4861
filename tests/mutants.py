"""Plausible slips, made mechanically: every way to get one small thing wrong in a function."""

import ast
import copy

DROPPED_CALLS = {"abs", "sqrt", "sign", "exp", "floor", "inv", "astype", "roll", "clip", "maximum", "max", "min"}
CONFUSED_CALLS = {"max": "min", "min": "max", "argmax": "argmin", "maximum": "minimum", "sum": "mean", "mean": "sum"}
CONFUSED_OPERATORS = {ast.Add: ast.Sub, ast.Sub: ast.Add, ast.Mult: ast.Div, ast.Div: ast.Mult, ast.MatMult: ast.Mult}
CONFUSED_COMPARISONS = {ast.Lt: ast.Gt, ast.Gt: ast.Lt, ast.Eq: ast.NotEq}


def parsed(text):
    return ast.parse(text, mode="eval").body


def slips(node, arguments):
    """What might be written in place of this one expression."""
    match node:
        case ast.Name(id=name, ctx=ast.Load()) if name in arguments:
            yield parsed("1")
            yield parsed(f"np.ones_like({name})")
            yield from (parsed(other) for other in arguments if other != name)
        case ast.Constant(value=int(number)) if not isinstance(number, bool):
            yield ast.Constant(number + 1)
            yield ast.Constant(number - 1)
        case ast.Constant(value=float(number)):
            yield ast.Constant(2 * number)
        case ast.UnaryOp(operand=kept) | ast.Attribute(value=kept, attr="T"):
            yield kept
        case ast.BinOp(left, operator, right):
            yield from (left, right)
            if type(operator) in CONFUSED_OPERATORS:
                yield ast.BinOp(left, CONFUSED_OPERATORS[type(operator)](), right)
        case ast.Compare(left, [operator], rights) if type(operator) in CONFUSED_COMPARISONS:
            yield ast.Compare(left, [CONFUSED_COMPARISONS[type(operator)]()], rights)
        case ast.Call(function, given, keywords):
            owner, _, name = ast.unparse(function).rpartition(".")
            if name in DROPPED_CALLS:
                yield given[0] if owner in ("", "np", "np.linalg") else function.value
            if name in CONFUSED_CALLS:
                yield ast.Call(parsed(f"{owner}.{CONFUSED_CALLS[name]}".lstrip(".")), given, keywords)
            for dropped in keywords:
                yield ast.Call(function, given, [each for each in keywords if each is not dropped])


class Replace(ast.NodeTransformer):
    def __init__(self, old, new):
        self.old, self.new = old, new

    def visit(self, node):
        return self.new if node is self.old else self.generic_visit(node)


def mutants(source):
    """Yields a description of each change, such as "abs(a) → a", and the changed source."""
    tree = ast.parse(source)
    arguments = [each.arg for each in tree.body[-1].args.args]
    calls = [node for node in ast.walk(tree) if isinstance(node, ast.Call)]
    counted = [call.args[0] for call in calls if ast.unparse(call.func) == "len"]
    for index, node in enumerate(ast.walk(tree)):
        for slip in [] if node in counted else slips(node, arguments):  # most changes leave a length alone
            changed = copy.deepcopy(tree)
            changed = Replace(list(ast.walk(changed))[index], slip).visit(changed)
            yield f"{ast.unparse(node)} → {ast.unparse(slip)}", ast.unparse(changed)
