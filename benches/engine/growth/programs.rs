//! Programs whose cost should grow as their size does, each with its answers by formula.

/// A name, the smaller of two sizes, and the program of any size.
pub type Case = (&'static str, u32, fn(u32) -> Program);

/// The programs for `belfrog run`.
pub const RUN: &[Case] = &[
    ("retract-each-fact", 5000, retract_each_fact),
    ("retract-each-member", 200, retract_each_member),
    ("add-a-rule-and-ask", 100, add_a_rule_and_ask),
    ("subclasses-add-and-ask", 200, subclasses_add_and_ask),
    ("running-total", 1000, running_total),
    ("add-and-ask-a-range", 300, add_and_ask_a_range),
    ("time-window", 500, time_window),
    ("computed-join-key", 1000, computed_join_key),
    ("longest-path", 400, longest_path),
    ("many-starts", 1000, many_starts),
    ("filter-in-a-recursion", 1000, filter_in_a_recursion),
    ("links-from-between", 100, links_from_between),
    ("constant-side-condition", 300, constant_side_condition),
    ("diagonal-of-a-product", 500, diagonal_of_a_product),
    ("parameter-under-unproven", 100, parameter_under_unproven),
    ("game-on-a-chain", 20_000, game_on_a_chain),
    ("game-from-the-question", 2000, game_from_the_question),
    ("bill-of-materials", 10_000, bill_of_materials),
    ("chain-of-assemblies", 1000, chain_of_assemblies),
];

/// The programs for `belfrog check`, which should find no error.
pub const CHECKED: &[Case] = &[("check-many-questions", 200, many_questions)];

#[derive(Default)]
pub struct Program {
    pub text: String,
    /// The lines of its answers.
    pub expected: Vec<String>,
}

impl Program {
    fn say(&mut self, statements: impl AsRef<str>) {
        self.text += statements.as_ref();
        self.text.push('\n');
    }

    fn say_each(&mut self, numbers: impl Iterator<Item = u32>, statements: impl Fn(u32) -> String) {
        for number in numbers {
            self.say(statements(number));
        }
    }

    fn ask(&mut self, question: &str, answers: impl IntoIterator<Item = String>) {
        self.say(format!("ask {question}"));
        self.expected.extend(answers);
    }

    fn confirm(&mut self, fact: String) {
        self.ask(&fact, [fact.clone()]);
    }

    fn count(&mut self, question: &str, count: u32) {
        self.say(format!("askcount {question}"));
        self.expected.push(count.to_string());
    }
}

const REMOVE: &str = "remove-from-context default-defaultct";

/// A path from node 0 to node `n`.
fn chain(n: u32) -> Program {
    let mut program = Program::default();
    program.say_each(0..n, |i| format!("Edge({i},{}).", i + 1));
    program
}

fn retract_each_fact(n: u32) -> Program {
    let mut program = Program::default();
    program.say_each(1..n, |i| format!("Edge({i},{}).", i / 4));
    program.count("Edge(?x,?y)", n - 1);
    program.say_each(1..n, |i| format!("{REMOVE} Edge({i},{})", i / 4));
    program.count("Edge(?x,?y)", 0);
    program
}

fn retract_each_member(n: u32) -> Program {
    let mut program = Program::default();
    let members: Vec<String> = (0..n).map(|i| format!("c{i}")).collect();
    program.say(format!("Member({{{}}}).", members.join(",")));
    program.count("Member(?x)", n);
    program.say_each(0..n, |i| format!("{REMOVE} Member(c{i})"));
    program.count("Member(?x)", 0);
    program
}

fn add_a_rule_and_ask(n: u32) -> Program {
    let mut program = Program::default();
    for i in 0..n {
        program.say(format!("A{i}(a{i}). all(x)(A{i}(x) => B(x))."));
        program.confirm(format!("B(a{i})"));
    }
    program
}

fn subclasses_add_and_ask(n: u32) -> Program {
    let mut program = Program::default();
    program.say_each(1..n, |i| format!("all(x)(C{i}(x) => C{}(x)). C{i}(seed).", i / 3));
    for i in 0..n {
        program.say(format!("C{i}(o{i})."));
        program.confirm(format!("C0(o{i})"));
    }
    program
}

fn running_total(n: u32) -> Program {
    let (mut program, mut total) = (Program::default(), 0);
    program.say("all(s)(sum(v)(Sale(_,v) : s) => Total(s)).");
    for i in 0..n {
        total += i % 97;
        program.say(format!("Sale({i},{}).", i % 97));
        program.ask("Total(?s)", [format!("Total({total})")]);
    }
    program
}

fn add_and_ask_a_range(n: u32) -> Program {
    let mut program = Program::default();
    program.say_each(0..20 * n, |i| format!("V({i})."));
    program.say("all(a,v,b)({Q(a), V(v), Greater(v,a), Sum(a,3,b), Less(v,b)} &=> Near(a,v)).");
    for i in 0..n / 4 {
        program.say(format!("V({i}.5). Q({i})."));
        let answers = [format!("Near({i},{i}.5)"), format!("Near({i},{})", i + 1), format!("Near({i},{})", i + 2)];
        program.ask(&format!("Near({i},?v)"), answers);
    }
    program
}

fn many_questions(n: u32) -> Program {
    let mut program = Program::default();
    program.say("P0(a).");
    program.say_each(0..n, |i| format!("all(x)(P{i}(x) => P{}(x)).", i + 1));
    program.say_each(0..n, |i| format!("P{i}(?x)?"));
    program
}

fn time_window(n: u32) -> Program {
    let mut program = Program::default();
    program.say_each(0..n, |i| format!("A({i},{i}). B({i},{i})."));
    program.say("all(x,y,s,t,d)({A(x,s), B(y,t), Diff(t,s,d), Greater(d,0), Less(d,3)} &=> Soon(x,y)).");
    program.count("Soon(?x,?y)", (n - 1) + (n - 2));
    program
}

fn computed_join_key(n: u32) -> Program {
    let mut program = Program::default();
    program.say_each(0..n, |i| format!("A({i}). B({i})."));
    program.say("all(x,y,k)({A(x), B(y), Product(x,2,k), Product(y,3,k)} &=> Meet(x,y)).");
    program.count("Meet(?x,?y)", n.div_ceil(3));
    program
}

fn longest_path(n: u32) -> Program {
    let mut program = chain(n);
    program.say_each(0..n, |i| format!("Edge({i},{}). Edge({i},{}).", i + 2, i + 7));
    program.say("keep-max Steps");
    program.say("Steps(0,0). all(x,y,c,d)({Steps(x,c), Edge(x,y), Sum(c,1,d)} &=> Steps(y,d)).");
    program.count("Steps(?x,?c)", n + 7);
    program.ask(&format!("Steps({n},?c)"), [format!("Steps({n},{n})")]);
    program
}

fn many_starts(n: u32) -> Program {
    let mut program = chain(n);
    program.say_each((0..n).step_by(2), |i| format!("Start({i})."));
    program.say(crate::datalog::CLOSURE);
    program.say("all(x,y)({Start(x), Path(x,y)} &=> Seen(y)).");
    program.count("Seen(?y)", n);
    program
}

fn filter_in_a_recursion(n: u32) -> Program {
    let mut program = chain(n);
    program.say_each(0..=n, |i| format!("Good({i})."));
    program.say("all(x,y)(Edge(x,y) => Path(x,y)).");
    program.say("all(x,y,z)({Edge(x,y), Path(y,z), Good(z)} &=> Path(x,z)).");
    program.count("Path(0,?y)", n);
    program
}

fn links_from_between(n: u32) -> Program {
    let mut program = Program::default();
    program.say(format!("all(x)(Between(0,{n},x) => Node(x))."));
    program.say("all(x,y)({Node(x), Sum(x,1,y)} &=> Path(x,y)).");
    program.say("all(x,y,z)({Path(x,y), Path(y,z)} &=> Path(x,z)).");
    program.count("Path(0,?x)", n + 1);
    program
}

fn constant_side_condition(n: u32) -> Program {
    let mut program = Program::default();
    program.say("all(x,y)({B(x), C(y), D(y)} &=> A(x)).");
    program.say(format!("B(0). all(x,y)({{A(x), Less(x,{n}), Sum(x,1,y)}} &=> B(y))."));
    program.say(format!("C(0). all(x,y)({{C(x), Less(x,{}), Sum(x,2,y)}} &=> C(y)).", n / 3));
    program.say(format!("D(0). all(x,y)({{D(x), Less(x,{}), Sum(x,3,y)}} &=> D(y)).", n / 3));
    program.count("A(?x)", n + 1);
    program
}

fn diagonal_of_a_product(n: u32) -> Program {
    let mut program = Program::default();
    program.say(format!("Node(0). all(x,y)({{Node(x), Less(x,{n}), Sum(x,1,y)}} &=> Node(y))."));
    program.say("all(x,y)({Node(x), Node(y)} &=> Pair(x,y)).");
    program.count("Pair(?x,?x)", n + 1);
    program
}

fn parameter_under_unproven(n: u32) -> Program {
    let mut program = Program::default();
    program.say(format!("all(b)(Between(1,{n},b) => Born(b,b))."));
    program.say(format!("all(t)(Between(1,{},t) => Year(t)). Now({n}).", 10 * n));
    program.say("all(b,t,a)({Year(b), Year(t), Diff(t,b,a)} &=> Age(b,t,a)).");
    program.say("all(c,b,t,a)({Born(c,b), Now(t), Age(b,t,a), GreaterOrEqual(a,66)} &=> Old(c)).");
    program.say("all(c)({Born(c,_), unproven(Old(c))} &=> Young(c)).");
    program.count("Young(?c)", n.min(66));
    program
}

fn game_on_a_chain(n: u32) -> Program {
    let mut program = Program::default();
    program.say_each(0..n, |place| format!("Move({place}, {}).", place + 1));
    program.say("{Move(?x,?y), unproven(Wins(?y))} &=> Wins(?x).");
    program.count("Wins(?x)", n.div_ceil(2));
    program
}

fn game_from_the_question(n: u32) -> Program {
    let mut program = Program::default();
    program.say("{Between(1,3,?k), ?k <= ?n, unproven(Wins(?n - ?k))} &=> Wins(?n).");
    program.count(&format!("Wins({n})"), u32::from(!n.is_multiple_of(4)));
    program
}

/// Each part costs 1 and its own parts, and each but the first goes into one other.
fn assemblies(n: u32, whole_of: impl Fn(u32) -> u32) -> Program {
    let mut program = Program::default();
    program.say_each(0..n, |part| format!("Part({part})."));
    program.say_each(1..n, |part| format!("Uses({}, {part}, 1).", whole_of(part)));
    program.say("{Part(?p), sum(?q,?t)({Uses(?p,?q,?n), Cost(?q,?u), ?t = ?n * ?u} : ?c)} &=> Cost(?p, ?c + 1).");
    program.ask("Cost(0, ?c)", [format!("Cost(0,{n})")]);
    program
}

fn bill_of_materials(n: u32) -> Program {
    assemblies(n, |part| (part - 1) / 4)
}

fn chain_of_assemblies(n: u32) -> Program {
    assemblies(n, |part| part - 1)
}
