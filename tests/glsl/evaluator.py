"""Works out what one of generator.c's programs returns, by the rules of GLSL 1.20 and with no driver's code.

A scalar or vector is a tuple, an array or matrix a list, and a structure a dict. None is changed in place.
The programs never use a name twice, so one table holds all variables. An index out of range, a variable with
no value, or a number that a float cannot hold exactly raises an error: the program was not well defined.
"""

import math
import operator
import re

BASES = {"float": float, "vec": float, "int": int, "ivec": int, "bool": bool, "bvec": bool}
TYPE = re.compile(r"(float|vec|int|ivec|bool|bvec|mat|S)([234]?)")


class Jump(Exception):
    """Holds "break", "continue", "discard" or "return", and then any value."""


def exact(x):
    assert abs(x) < 1 << 22 and x * 4 == int(x * 4), f"{x} may be rounded"
    return x


def each(function):
    """Applies it to each component. A scalar stands for a vector of copies."""
    def apply(*values):
        size = max(map(len, values))
        return tuple(exact(function(*xs)) for xs in zip(*(v * (size // len(v)) for v in values)))
    return apply


def dot(a, b):
    return (exact(sum(each(operator.mul)(a, b))),)


def transpose(matrix):
    return list(zip(*matrix))


def multiply(a, b):
    return tuple(dot(row, b)[0] for row in transpose(a)) if isinstance(a, list) else each(operator.mul)(a, b)


def divide(a, b):
    assert isinstance(a, int) and a >= 0 and b > 0, "the rounding is not specified"
    return a // b


FUNCTIONS = {
    "+": each(operator.add), "-": each(operator.sub), "*": multiply, "/": each(divide),
    "<": each(operator.lt), "<=": each(operator.le), ">": each(operator.gt), ">=": each(operator.ge),
    "==": lambda a, b: (a == b,), "!=": lambda a, b: (a != b,),
    "&&": each(operator.and_), "||": each(operator.or_), "^^": each(operator.xor),
    "lessThan": each(operator.lt), "lessThanEqual": each(operator.le), "equal": each(operator.eq),
    "greaterThan": each(operator.gt), "greaterThanEqual": each(operator.ge), "notEqual": each(operator.ne),
    "any": lambda a: (any(a),), "all": lambda a: (all(a),), "dot": dot, "transpose": transpose,
    "min": each(min), "max": each(max), "abs": each(abs), "step": each(lambda edge, x: float(x >= edge)),
    "floor": each(lambda x: float(math.floor(x))), "ceil": each(lambda x: float(math.ceil(x))),
    "sign": each(lambda x: float((x > 0) - (x < 0))), "fract": each(lambda x: x - math.floor(x)),
    "mod": each(lambda x, y: x - y * math.floor(x / y)),
    "cross": lambda a, b: tuple(a[i - 2] * b[i - 1] - b[i - 2] * a[i - 1] for i in range(3)),
}
PRECEDENCE = [["||"], ["^^"], ["&&"], ["==", "!="], ["<", "<=", ">", ">="], ["+", "-"], ["*", "/"]]


def construct(name, values):
    base, size = TYPE.fullmatch(name).groups()
    if base == "S":
        return dict(zip("nv", values))
    if base == "mat":
        return list(values)
    components = [BASES[base](x) for value in values for x in value]
    return tuple(components * int(size or 1))[:int(size or 1)]


def places(whole, key):
    found = ["xyzw".index(letter) for letter in key] if isinstance(key, str) else list(key)
    assert all(0 <= place < len(whole) for place in found), "an index is out of range"
    return found


def part_of(whole, key):
    if isinstance(whole, dict):
        return whole[key]
    parts = [whole[place] for place in places(whole, key)]
    return parts[0] if isinstance(whole, list) else tuple(parts)


def replaced(whole, keys, value):
    if not keys:
        return value
    part = replaced(part_of(whole, keys[0]), keys[1:], value)
    if isinstance(whole, dict):
        return {**whole, keys[0]: part}
    changes = dict(zip(places(whole, keys[0]), [part] if isinstance(whole, list) else part))
    return type(whole)(changes.get(place, old) for place, old in enumerate(whole))


class Program:
    """Each method that parses returns a function, which runs what was parsed."""

    def __init__(self, text):
        text = text[text.index("};") + 2:text.index("return sum;")] + "return sum; } END"
        self.tokens = re.findall(r"\d+\.\d+|\w+|\+\+|--|&&|\|\||\^\^|[<>=!]=|\S", text)[::-1]
        self.variables, self.functions = {}, {}
        self.start = self.statements("END")

    def compute(self, x, y):
        """Returns None for a fragment that is discarded."""
        self.variables.clear()
        self.start()
        try:
            return self.call("compute", [(float(x), float(y))])
        except Jump:
            return None

    def take(self, *tokens):
        return self.tokens.pop() if self.tokens[-1] in tokens else None

    def then(self, parsed, token):
        assert self.take(token), f"expected {token}, not {self.tokens[-1]}"
        return parsed

    def listed(self, item):
        items = [item()]
        while self.take(","):
            items.append(item())
        return self.then(items, ")")

    def call(self, name, values):
        parameters, body = self.functions[name]
        for (qualifier, parameter), value in zip(parameters, values):
            self.variables[parameter] = None if qualifier == "out" else value
        try:
            body()
        except Jump as jump:
            if jump.args[0] == "discard":
                raise
            return jump.args[1]

    def invocation(self, name):
        if name not in self.functions:
            arguments = self.listed(self.expression)
            function = FUNCTIONS.get(name) or (lambda *values: construct(name, values))
            return lambda: function(*(argument() for argument in arguments))
        first, names = self.then(self.expression(), ","), self.listed(self.tokens.pop)

        def run():
            result = self.call(name, [first(), *(self.variables[variable] for variable in names)])
            for variable, (_, parameter) in zip(names, self.functions[name][0][1:]):
                self.variables[variable] = self.variables[parameter]
            return result
        return run

    def keys(self):
        keys = []
        while token := self.take(".", "["):
            key = self.then(self.expression(), "]") if token == "[" else self.constant(self.tokens.pop())
            keys.append(key)
        return keys

    def constant(self, value):
        return lambda: value

    def count(self, name, step, gives_old):
        def run():
            old, = self.variables[name]
            self.variables[name] = (old + step,)
            return (old,) if gives_old else self.variables[name]
        return run

    def operand(self):
        token = self.tokens.pop()
        if token == "(":
            return self.then(self.expression(), ")")
        if token in ("-", "!"):
            inner, function = self.operand(), each(operator.neg if token == "-" else operator.not_)
            return lambda: function(inner())
        if token == "--":
            return self.count(self.tokens.pop(), -1, False)
        if token[0].isdigit():
            return self.constant((float(token) if "." in token else int(token),))
        if TYPE.fullmatch(token) and self.take("["):
            self.then(self.then(None, "]"), "(")
            elements = self.listed(self.expression)
            return lambda: [element() for element in elements]
        if self.take("("):
            return self.invocation(token)
        if step := self.take("++", "--"):
            return self.count(token, 1 if step == "++" else -1, True)
        keys = self.keys()

        def read():
            value = self.variables[token]
            for key in keys:
                value = part_of(value, key())
            return value
        return read

    def binary(self, level):
        def join(function, left, right):
            return lambda: function(left(), right())
        if level == len(PRECEDENCE):
            return self.operand()
        result = self.binary(level + 1)
        while token := self.take(*PRECEDENCE[level]):
            result = join(FUNCTIONS[token], result, self.binary(level + 1))
        return result

    def expression(self):
        test = self.binary(0)
        if not self.take("?"):
            return test
        yes, no = self.then(self.expression(), ":"), self.expression()
        return lambda: yes() if test()[0] else no()

    def statements(self, end):
        body = []
        while not self.take(end):
            body.append(self.statement())
        return lambda: [statement() for statement in body]

    def loop(self, token):
        start = step = self.constant(None)
        if token == "do":
            body = self.then(self.statement(), "while")
            test = self.then(self.operand(), ";")
        elif token == "while":
            test, body = self.operand(), self.statement()
        else:
            self.then(None, "(")
            start, test = self.statement(), self.then(self.expression(), ";")
            step, body = self.then(self.expression(), ")"), self.statement()

        def run():
            start()
            goes_on = token == "do" or test()[0]
            while goes_on:
                try:
                    body()
                except Jump as jump:
                    if jump.args[0] == "break":
                        return
                    if jump.args[0] != "continue":
                        raise
                step()
                goes_on = test()[0]
        return run

    def jump(self, token):
        value = self.then(self.expression() if token == "return" else self.constant(None), ";")

        def run():
            raise Jump(token, value())
        return run

    def parameter(self):
        qualifier, _, name = self.take("inout", "out"), self.tokens.pop(), self.tokens.pop()
        return qualifier, name

    def assignment(self, name, keys):
        self.then(None, "=")
        value = self.then(self.expression(), ";")

        def run():
            new = value()
            self.variables[name] = replaced(self.variables.get(name), [key() for key in keys], new)
        return run

    def statement(self):
        self.take("uniform", "const")
        token = self.tokens.pop()
        if token == "{":
            return self.statements("}")
        if token == "if":
            test, yes = self.operand(), self.statement()
            no = self.statement() if self.take("else") else self.constant(None)
            return lambda: yes() if test()[0] else no()
        if token in ("for", "while", "do"):
            return self.loop(token)
        if token in ("break", "continue", "discard", "return"):
            return self.jump(token)
        if not TYPE.fullmatch(token):
            return self.assignment(token, self.keys())
        name = self.tokens.pop()
        if self.take("("):
            self.functions[name] = self.listed(self.parameter), self.statement()
            return self.constant(None)
        while self.tokens[-1] != "=":
            self.tokens.pop()
        return self.assignment(name, [])
