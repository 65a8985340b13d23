import { test } from "node:test";
import { assertScoped } from "./tokenize";

test("a comment runs to the end of its line, but starts in no quote", async () => {
  await assertScoped('P("a;b"). ; say "so\nQ(a, ; inner\nb).', "comment", ['; say "so', "; inner"]);
});

test("only known escapes are marked", async () => {
  const source = String.raw`P("a\"b\\\n\u{1F438}", "data\edges.csv").`;
  await assertScoped(source, "constant.character.escape", ['\\"', "\\\\", "\\n", "\\u{1F438}"]);
});

test("an unclosed quote stops with its line", async () => {
  for (const start of ["", "P(", "ask P({", "load ", "declare P(", "trace ("]) {
    const source = `${start}"open \\" still).\nask Q(b)`;
    await assertScoped(source, "string", ['"open \\" still).']);
    await assertScoped(source, "keyword.control", [...(/^[a-z]+/.exec(start) ?? []), "ask"]);
  }
});

test("a backslash continues a quote for one line", async () => {
  await assertScoped('P("a\\\nb", c).', "string", ['"', "a", "b", '"']);
  await assertScoped('P("a\\\nb\nc).', "string", ['"', "a", "b"]);
});

test("numbers", async () => {
  const numbers = ["7", "-0.25", "+1", "1e3", "1.5E-3", "2/4", ".5"];
  await assertScoped(`P(${numbers.join(", ")}).`, "constant.numeric", numbers);
  await assertScoped("?x = 1-(2) + 3-?y * 4.", "constant.numeric", ["1", "2", "3", "4"]);
  await assertScoped("Count(?n)? (3 4)", "constant.numeric", ["3", "4"]);
});

test("nothing is found inside a name", async () => {
  const source = "P(16R, 5-3, 2027-01-31, 1.2.3, x-1, a.5, é2, rock-and-roll, or.else, _a, wff1x).";
  for (const scope of ["constant", "keyword", "variable"]) {
    await assertScoped(source, scope, []);
  }
  await assertScoped(source, "punctuation.terminator", ["."]);
});

test("variables, blanks and wffN", async () => {
  const source = "P(?x, ?long-name, ?größe, ?1, ?a-?b, ?c-(1), _, ?_, wff12)?";
  await assertScoped(source, "variable.other", ["?x", "?long-name", "?größe", "?1", "?a", "?b", "?c"]);
  await assertScoped(source, "variable.language", ["_", "?_"]);
  await assertScoped(source, "constant.other.wff", ["wff12"]);
});

test("a predicate is a name before a bracket", async () => {
  const names = ["X-ray", "a.b", "cafe\u0301", "蛙", "16R", "count", "forall", "xor", "if"];
  await assertScoped(names.map((name) => `${name}(a).`).join("\n"), "entity.name.function", names);
});

test("keywords depend on what follows", async () => {
  const source = "all(x)(xor{a, b} or andor(1,1){c} and unproven(d)). forall(?y)(R(?y) : Q(?y)) => e.";
  await assertScoped(source, "keyword.other", ["all", "xor", "or", "andor", "and", "unproven", "forall"]);
  await assertScoped("P(all, xor, thresh, sum, if, then, else).", "keyword", []);
  await assertScoped("?x = if ?n > 5\nthen 1 else (2)?", "keyword.control", ["if", "then", "else"]);
});

test("a fold has two pairs of brackets", async () => {
  await assertScoped("sum(c)(Bill(_,c) : s) and max(a, b)?", "keyword.other.fold", ["sum"]);
});

test("arrows and operators", async () => {
  const arrows = ["=>", "&=>", "v=>", "2=>", "<=>"];
  await assertScoped(arrows.map((arrow) => `{a, b} ${arrow} c.`).join(" "), "keyword.operator.arrow", arrows);
  const operators = ["=", "!=", "<", "<=", ">", ">=", "+", "-", "*", "/"];
  await assertScoped(`?a ${operators.join(" ?a ")} ?a?`, "keyword.operator", operators);
  await assertScoped("0.3::~rain.", "keyword.operator", ["::", "~"]);
});

test("named columns", async () => {
  const scope = "variable.other.property";
  await assertScoped("Item(name: ?i, count : 2,\n  unit-price: ?p)?", scope, ["name", "count", "unit-price"]);
  await assertScoped("count(x)(rain : n) and sum(x)(P(x) and x < y : n) => xor{p::a, q::b}.", scope, []);
  const declaration = "declare Item(name: text, date, count: number)";
  await assertScoped(declaration, scope, ["name", "date", "count"]);
  await assertScoped(declaration, "storage.type", ["text", "number"]);
  await assertScoped('load-facts Sale(#row, amount) "sales.csv"', "variable.language", ["#row"]);
});
