//! What a procedure declares about itself.

use super::ground::Detail;
use super::laws::{Law, Slope};
use super::mode::{Binding, Mode};
use super::protocol::Subject;

/// A procedure's name, its modes, and what else the planner must know about it.
#[derive(Clone, Debug)]
pub struct Signature {
    pub(crate) name: String,
    pub(crate) modes: Vec<Mode>,
    /// An instance with its arguments named, and when it holds.
    pub(crate) help: Option<(String, String)>,
    pub(crate) whole: Vec<usize>,
    pub(crate) ranges_over: Option<usize>,
    /// The positions of a lower and an upper argument, and whether the two always differ.
    pub(crate) ascending: Vec<([usize; 2], bool)>,
    pub(crate) only_compares: bool,
    pub(crate) takes_all_numbers: bool,
    pub(crate) law: Option<Law>,
    pub(crate) slopes: Vec<(usize, Slope)>,
    pub(crate) numeric: Vec<usize>,
    pub(crate) accepts_text: bool,
    pub(crate) dates: Vec<usize>,
    pub(crate) textual: Vec<usize>,
    pub(crate) cells: Vec<usize>,
    pub(crate) reads: Vec<(String, usize)>,
    pub(crate) interpreted: Vec<String>,
    pub(crate) reads_alternatives: bool,
    pub(crate) reads_any: bool,
    pub(crate) checks_definitions: bool,
    pub(crate) grounds: bool,
    /// Whether the calls are for another procedure's accounts.
    pub(crate) explains: bool,
    /// Whether the one call is a command's, whose user knows of no procedure.
    pub(crate) is_for_command: bool,
    pub(crate) reads_for_itself: bool,
    pub(crate) costly: bool,
    pub(crate) never_fails: bool,
}

impl Signature {
    /// A procedure with these modes, all of one length, which is its arity.
    ///
    /// A call uses the mode that takes the most of its known arguments. The engine checks the other
    /// known arguments against the answers: with every argument known, the instance is false if
    /// there are answers and none of them is it.
    pub fn new(name: &str, modes: impl IntoIterator<Item = impl Into<Mode>>) -> Self {
        Self {
            name: name.to_owned(),
            modes: modes.into_iter().map(Into::into).collect(),
            help: None,
            whole: Vec::new(),
            ranges_over: None,
            ascending: Vec::new(),
            only_compares: false,
            takes_all_numbers: false,
            law: None,
            slopes: Vec::new(),
            numeric: Vec::new(),
            accepts_text: false,
            dates: Vec::new(),
            textual: Vec::new(),
            cells: Vec::new(),
            reads: Vec::new(),
            interpreted: Vec::new(),
            reads_alternatives: false,
            reads_any: false,
            checks_definitions: false,
            grounds: false,
            explains: false,
            is_for_command: false,
            reads_for_itself: false,
            costly: false,
            never_fails: false,
        }
    }

    /// Gives the prompt's `help` an instance with its arguments named, as in `Sum(a,b,c)`, and when it holds.
    pub fn help(mut self, usage: &str, meaning: &str) -> Self {
        self.help = Some((usage.to_owned(), meaning.to_owned()));
        self
    }

    /// Takes or gives a set at this position, counted from 0, as one term with its repeats.
    /// Elsewhere a set stands for each of its members.
    pub fn whole(mut self, position: usize) -> Self {
        self.whole.push(position);
        self
    }

    /// Has the procedure range over the instances of the term at this known position, as a fold does over its conditions.
    /// A blank there reaches it as a [variable](crate::Form::Variable), and so does a variable that nothing else in the
    /// statement has, or that only this call's computed arguments can bind. Any other must be known before the call.
    pub fn ranges_over(mut self, position: usize) -> Self {
        self.ranges_over = Some(position);
        self.whole(position)
    }

    /// Promises that in every true instance the argument at `lower` is not above the one at `upper`,
    /// in the order of [`Term`](crate::Term)s. A join then tries only the rows in that range.
    pub fn ascending(mut self, lower: usize, upper: usize) -> Self {
        self.ascending.push(([lower, upper], false));
        self
    }

    /// Like [`ascending`](Self::ascending), and the two arguments are never equal either.
    pub fn strictly_ascending(mut self, lower: usize, upper: usize) -> Self {
        self.ascending.push(([lower, upper], true));
        self
    }

    /// Promises that it holds just when each [`ascending`](Self::ascending) pair is in order, and is two numbers or two
    /// symbols that are not missing. A fold under it then needs no calls. An argument that lies between two others may
    /// have a condition of its own, which the instance with that value in every place tests.
    pub fn only_compares(mut self) -> Self {
        self.only_compares = true;
        self
    }

    /// Promises that a mode which is no last resort has an answer just when its known arguments are all numbers.
    /// With strict [slopes](Self::slope), a comparison of one argument then gives a range for another.
    pub fn takes_all_numbers(mut self) -> Self {
        self.takes_all_numbers = true;
        self
    }

    /// Promises that the procedure obeys this law.
    pub fn obeys(mut self, law: Law) -> Self {
        self.law = Some(law);
        self
    }

    /// Promises that the last argument moves in this way when the one at `position` grows.
    pub fn slope(mut self, position: usize, slope: Slope) -> Self {
        self.slopes.push((position, slope));
        self
    }

    /// Says that the arguments at these positions are used as numbers. Text that was loaded from a
    /// column of numbers is then an error there, where an answer depends on it, and a bare name
    /// there in a rule gets a warning.
    pub fn numeric(mut self, positions: impl IntoIterator<Item = usize>) -> Self {
        self.numeric.extend(positions);
        self
    }

    /// Says that the [numeric](Self::numeric) arguments may all be text instead, as those of `Less` may. A bare name
    /// then gets a warning only beside a number.
    pub fn or_text(mut self) -> Self {
        self.accepts_text = true;
        self
    }

    /// Says that the arguments at these positions are used as ISO dates. A date that was loaded as text in another
    /// spelling is then an error there, and so is a word from a column of dates.
    pub fn dates(mut self, positions: impl IntoIterator<Item = usize>) -> Self {
        self.dates.extend(positions);
        self
    }

    /// Says that the arguments at these positions are used as text. A number that is typed there with zeros which it
    /// does not print with, such as `1.10`, then gets a warning.
    pub fn textual(mut self, positions: impl IntoIterator<Item = usize>) -> Self {
        self.textual.extend(positions);
        self
    }

    /// Says that the argument at this position is a cell of a data file, and so may be text that a command has
    /// [found among numbers](super::Invocation::note_stray).
    pub fn gives_cells(mut self, position: usize) -> Self {
        self.cells.push(position);
        self
    }

    /// Lets the procedure read this predicate, with [`Call::all`](super::Call::all) or
    /// [`Call::one`](super::Call::one).
    pub fn reads(mut self, predicate: &str, arity: usize) -> Self {
        self.reads.push((predicate.to_owned(), arity));
        self
    }

    /// Says that terms or facts with these names mean something to the procedure, as `evidenceOf(case)` does to
    /// `BelGiven`. An editor then renames no predicate from or to one of them, nor one that it [reads](Self::reads).
    pub fn interprets<'n>(mut self, names: impl IntoIterator<Item = &'n str>) -> Self {
        self.interpreted.extend(names.into_iter().map(str::to_owned));
        self
    }

    /// Lets the procedure use [`Call::alternatives`](super::Call::alternatives).
    pub fn reads_alternatives(mut self) -> Self {
        self.reads_alternatives = true;
        self
    }

    /// Lets the procedure read predicates whose names it learns only when it runs.
    pub fn reads_any(mut self) -> Self {
        self.reads_any = true;
        self
    }

    /// Lets the procedure look at [definitions](super::Call::definition), and read any predicate in
    /// order to check it. What it finds that way may make a call fail, and must not change an answer.
    pub fn checks_definitions(mut self) -> Self {
        self.checks_definitions = true;
        self
    }

    /// Lets the procedure ask for [ground programs](super::Call::ground). Once it has, any change to the knowledge base
    /// has all that was derived forgotten.
    pub fn grounds(mut self) -> Self {
        self.grounds = true;
        self
    }

    /// Promises that a call's answers can change only with what that call itself reads, though it uses
    /// the [cache](super::Call::cache). After a change, only the calls that read it are then made
    /// again, as they are for a procedure with no cache.
    pub fn reads_for_itself(mut self) -> Self {
        self.reads_for_itself = true;
        self
    }

    /// Has the engine remember the answers, and hand over calls in batches.
    pub fn costly(mut self) -> Self {
        self.costly = true;
        self
    }

    /// Promises that no call fails, except at a limit. The planner may then call the procedure
    /// before the antecedents that would have ruled the call out.
    pub fn never_fails(mut self) -> Self {
        self.never_fails = true;
        self
    }

    /// Every position that the signature names.
    pub(crate) fn positions(&self) -> impl Iterator<Item = usize> {
        let pairs = self.ascending.iter().flat_map(|(pair, _)| pair);
        let sloped = self.slopes.iter().flat_map(|(position, slope)| slope.factors.iter().chain([position]));
        self.whole
            .iter()
            .chain(&self.numeric)
            .chain(&self.dates)
            .chain(&self.textual)
            .chain(pairs)
            .chain(sloped)
            .copied()
    }

    /// How the argument at `output` moves when the one at `input` grows, if that follows from the slopes.
    pub(crate) fn slope_between(&self, input: usize, output: usize) -> Option<Slope> {
        // Where two arguments push the last one the same way, one must fall as the other rises.
        let push = |position: usize| match self.slopes.iter().find(|(own, _)| *own == position) {
            None if position + 1 == self.arity() && !self.slopes.is_empty() => Some(Slope::falling().strictly()),
            found => found.map(|(_, slope)| slope.clone()),
        };
        let from = push(input)?;
        let to = push(output).filter(|slope| slope.is_strict)?;
        Some(Slope {
            rises: from.rises != to.rises,
            is_strict: from.is_strict,
            factors: [from.factors, to.factors].concat(),
        })
    }

    pub(crate) fn arity(&self) -> usize {
        self.modes.first().map_or(0, |mode| mode.spelling.len())
    }

    /// Whether its arguments may well be formulas, since it reads the knowledge base or takes patterns.
    pub(crate) fn takes_formulas(&self) -> bool {
        self.is_reading() || (0..self.arity()).any(|position| self.takes_pattern(position))
    }

    /// Whether calls go through a table of requests, a wave at a time, and not straight from a join.
    pub(crate) fn is_tabled(&self) -> bool {
        self.costly || self.takes_formulas()
    }

    /// Whether every call is cheap, has at most one answer, and does not fail.
    pub(crate) fn is_harmless_function(&self) -> bool {
        self.never_fails && !self.is_tabled() && self.modes.iter().all(|mode| mode.single)
    }

    pub(crate) fn is_reading(&self) -> bool {
        self.may_read_any() || self.reads_alternatives || !self.reads.is_empty()
    }

    /// How much of a ground program its calls get, if they may ask for one.
    pub(crate) fn grounding_detail(&self) -> Option<Detail> {
        self.grounds.then_some(if self.explains { Detail::All } else { Detail::Uncertain })
    }

    pub(crate) fn may_read_any(&self) -> bool {
        self.reads_any || self.checks_definitions || self.grounds
    }

    /// Whether some mode computes the argument at this position.
    pub(crate) fn computes(&self, position: usize) -> bool {
        self.modes.iter().any(|mode| mode.bindings().nth(position) == Some(Binding::Computed))
    }

    pub(crate) fn takes_pattern(&self, position: usize) -> bool {
        self.modes.iter().any(|mode| mode.bindings().nth(position) == Some(Binding::Pattern))
    }

    pub(crate) fn declares(&self, subject: Subject<&str>, arity: usize) -> bool {
        match subject {
            Subject::Predicate(name) => {
                self.may_read_any() || self.reads.iter().any(|read| (&*read.0, read.1) == (name, arity))
            }
            Subject::Negation(_) => self.may_read_any(),
            Subject::Alternatives => self.reads_alternatives,
        }
    }

    /// The best mode for a call in which `known` says which arguments have values.
    pub(crate) fn mode_for(&self, known: impl Fn(usize) -> bool) -> Option<usize> {
        let usable =
            |mode: &Mode| mode.bindings().enumerate().all(|(at, binding)| binding != Binding::Known || known(at));
        let inputs = |mode: &Mode| mode.bindings().filter(|&binding| binding == Binding::Known).count();
        (0..self.modes.len())
            .filter(|&index| usable(&self.modes[index]))
            .min_by_key(|&index| (self.modes[index].last_resort, usize::MAX - inputs(&self.modes[index])))
    }

    /// The modes for a message, as in `Diff(+,+,-), Diff(+,-,+)`.
    pub(crate) fn describe_modes(&self) -> String {
        let describe = |mode: &Mode| {
            let marks: Vec<String> = mode.spelling.chars().map(String::from).collect();
            format!("{}({})", self.name, marks.join(","))
        };
        self.modes.iter().map(describe).collect::<Vec<_>>().join(", ")
    }
}
