//! The check that follows a keystroke. It [skims](crate::watch::Watch::is_skimming), so it finds the faults that
//! need no evaluation and no rows of data.

use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::path::Path;

use hashbrown::HashSet;

use super::{CheckingDriver, Editor, Faults, RunFor, compile_question, completed};
use crate::check::Checker;
use crate::context::{Contexts, Environment};
use crate::data::Clauses;
use crate::diagnostic::{Code, Diagnostic, Result, Severity, Site};
use crate::procedure::{Piece, Reach, Registry};
use crate::script::{Interpreter, Script, ScriptRun};
use crate::syntax::{Action, Column, Formula, Kind, LoadFacts, Word};
use crate::term::{Type, Value};

/// The first rows of a file are read only for its columns. Their faults may not be those of the whole.
const FAULTS_OF_ROWS: [Code; 11] = [
    Code::LEFT_OUT,
    Code::EMPTY_DATA,
    Code::INVALID_ENCODING,
    Code::MALFORMED_ROW,
    Code::DOUBTFUL_ROW,
    Code::DOUBTFUL_SEPARATOR,
    Code::DOUBTFUL_NUMBER,
    Code::DOUBTFUL_DATE,
    Code::LOOK_ALIKE_CELLS,
    Code::DECLARED_TYPE,
    Code::TEXT_AMONG_NUMBERS,
];

/// The rule files as an editor has them.
pub(crate) trait RuleFiles: Send + Sync {
    /// A file, and the predicates some of whose facts have been taken out of it.
    fn read(&mut self, path: &Path) -> Result<(Script, Vec<String>)>;
}

/// The hashes of the texts of rules that compiled with no fault.
#[derive(Default)]
pub(crate) struct SoundRules(HashSet<u64>);

impl SoundRules {
    pub fn len(&self) -> usize {
        self.0.len()
    }
}

pub(crate) struct Typing<'c> {
    files: &'c mut dyn RuleFiles,
    /// These are shown to the lints, and not compiled again.
    trusted: &'c SoundRules,
    rules: Vec<Site>,
    /// The predicates that would have facts before the first statement.
    preloaded: &'c [String],
    /// Whether a run would have more hypotheses by now.
    lacks_hypotheses: bool,
    /// Whether it would have given more formulas a `wffN`.
    lacks_labels: bool,
    /// Whether a command has not left the state that a run's would.
    lacks_state: bool,
}

impl<'c> Typing<'c> {
    pub fn new(files: &'c mut dyn RuleFiles, trusted: &'c SoundRules, preloaded: &'c [String]) -> Self {
        let lacks_hypotheses = !preloaded.is_empty();
        Self { files, trusted, rules: Vec::new(), preloaded, lacks_hypotheses, lacks_labels: false, lacks_state: false }
    }

    /// The faults of a script, and the rules in it that have none.
    pub fn check(
        self,
        script: &Script,
        checker: &'c mut Checker,
        interpreter: &mut Interpreter,
        contexts: &mut Contexts,
        env: &mut Environment,
    ) -> (Faults, SoundRules) {
        for predicate in self.preloaded {
            checker.note_unread(predicate, Vec::new());
            checker.excuse(predicate);
        }
        env.watch.is_skimming = true;
        let mut driver =
            CheckingDriver { editor: Some(Editor::Typing(self)), ..CheckingDriver::new(checker, RunFor::Faults) };
        let faults = driver.run_all(std::slice::from_ref(script), interpreter, contexts, env);
        if env.watch.check_signals().is_err() {
            return (faults, SoundRules::default());
        }
        let mut faults = completed(faults, contexts.current_mut(), env);
        let lacks_labels = driver.typing().is_some_and(|typing| typing.lacks_labels);
        faults
            .errors
            .retain(|error| error.code() != Code::LEFT_OUT && !(lacks_labels && error.code() == Code::UNKNOWN_WFF));
        let sound = driver.typing().map(|typing| sound_among(&typing.rules, &faults));
        (faults, sound.unwrap_or_default())
    }

    pub(super) fn read_script(&mut self, path: &Path, checker: &mut Checker) -> Result<Script> {
        let (script, thinned) = self.files.read(path)?;
        for predicate in &thinned {
            checker.note_unread(predicate, Vec::new());
            self.lacks_hypotheses = true;
            self.lacks_labels = true;
        }
        Ok(script)
    }
}

impl<'c> CheckingDriver<'c> {
    fn typing(&mut self) -> Option<&mut Typing<'c>> {
        match &mut self.editor {
            Some(Editor::Typing(typing)) => Some(typing),
            _ => None,
        }
    }

    pub(super) fn skim(
        &mut self,
        action: &Action<'_>,
        site: &Site,
        script: &Script,
        run: &mut ScriptRun<'_>,
    ) -> Result<()> {
        let Some(typing) = self.typing() else { return Ok(()) };
        match action {
            Action::Assert(formula) if !formula.is_literal() => {
                if !typing.trusted.0.contains(&hash(site)) {
                    // The lints find a network's events in the compiled rules.
                    if !concludes_what_is_read(formula, &run.env.registry) {
                        typing.rules.push(site.clone());
                    }
                    return self.carry_out(action, site, script, run);
                }
                typing.rules.push(site.clone());
                typing.lacks_hypotheses = true;
                typing.lacks_labels = true;
                self.checker.note_rule_left_out();
                Ok(())
            }
            Action::Expect { question, .. } => compile_question(&question.formula, &site.source, run).map(drop),
            Action::LoadFacts(load) => {
                Clauses::parse(load.clauses.iter().map(|word| &*word.text))?;
                typing.lacks_hypotheses = true;
                self.checker.note_unread(&load.predicate.text, typed_columns(load));
                match self.without_warnings(action, site, script, run) {
                    Err(error) if FAULTS_OF_ROWS.contains(&error.code()) => {
                        self.stand_in_for_rows(load, site, script, run)
                    }
                    result => result,
                }
            }
            Action::Plugin { word, .. } => self.skim_command(word, action, site, script, run),
            // Whether it finds anything to remove may depend on what is not there.
            Action::Context(_) if typing.lacks_hypotheses || run.interpreter.revises_automatically() => {
                self.without_warnings(action, site, script, run)
            }
            _ => self.carry_out(action, site, script, run),
        }
    }

    fn without_warnings(
        &mut self,
        action: &Action<'_>,
        site: &Site,
        script: &Script,
        run: &mut ScriptRun<'_>,
    ) -> Result<()> {
        let earlier = run.env.take_diagnostics();
        let result = self.carry_out(action, site, script, run);
        run.env.take_diagnostics();
        run.env.report(earlier);
        result
    }

    /// Gives the predicate of a file that was not read a row of missing values, which fit any type.
    fn stand_in_for_rows(
        &mut self,
        load: &LoadFacts<'_>,
        site: &Site,
        script: &Script,
        run: &mut ScriptRun<'_>,
    ) -> Result<()> {
        let name = &*load.predicate.text;
        let path = run.folder(script)?.join(&*load.path.text);
        let context = run.contexts.current_mut();
        context.protect_file(&path, run.env);
        let arities = match &load.columns {
            Some(columns) => vec![columns.len()],
            None => {
                self.checker.excuse(name);
                // The file may take the name over from a procedure.
                let signatures = run.env.registry.procedures().iter().map(|attached| &attached.signature);
                signatures.filter(|signature| signature.name == name).map(|signature| signature.arity()).collect()
            }
        };
        for arity in arities {
            context.add_coded_rows(name, arity, &[Piece::Value(Value::from(""))], &vec![0; arity], site, run.env)?;
        }
        Ok(())
    }

    fn skim_command(
        &mut self,
        word: &Word<'_>,
        action: &Action<'_>,
        site: &Site,
        script: &Script,
        run: &mut ScriptRun<'_>,
    ) -> Result<()> {
        let reach = run.env.registry.command(&word.text)?.reach();
        let result = self.without_warnings(action, site, script, run);
        let Some(typing) = self.typing() else { return result };
        let Err(error) = &result else { return result };
        let is_own_fault = [Code::COMMAND_USAGE, Code::UNREADABLE_FILE].contains(&error.code());
        if !FAULTS_OF_ROWS.contains(&error.code()) && (is_own_fault || !typing.lacks_state) {
            return result;
        }
        typing.lacks_state = true;
        typing.lacks_hypotheses = true;
        if reach != Reach::State {
            self.checker.excuse_all();
        }
        Ok(())
    }
}

/// The positions of the columns in which every row has a number, or every row a date.
fn typed_columns(load: &LoadFacts<'_>) -> Vec<usize> {
    let is_typed = |column: &Column<'_>| matches!(column, Column::Named { kind: Some(Type::Number | Type::Date), .. });
    let columns = load.columns.iter().flatten().enumerate();
    columns.filter(|(_, column)| is_typed(column)).map(|(position, _)| position).collect()
}

fn concludes_what_is_read(rule: &Formula<'_>, registry: &Registry) -> bool {
    let mut pending = vec![rule];
    while let Some(formula) = pending.pop() {
        match &formula.kind {
            Kind::All { body, .. } => pending.push(body),
            Kind::Entails { consequents: parts, .. } | Kind::AndOr { members: parts, .. } => pending.extend(parts),
            Kind::Apply(head, _) if let Kind::Name(name) = head.kind => {
                let mut reads = registry.procedures().iter().flat_map(|attached| &attached.signature.reads);
                if reads.any(|(read, _)| read == name) {
                    return true;
                }
            }
            _ => {}
        }
    }
    false
}

fn hash(rule: &Site) -> u64 {
    BuildHasherDefault::<DefaultHasher>::default().hash_one(rule.text())
}

/// The rules that nothing was said of when they were compiled. The lints give their warnings either way.
fn sound_among(rules: &[Site], faults: &Faults) -> SoundRules {
    let is_compilers = |other: &&Diagnostic| other.severity == Severity::Note || other.code == Code::REPEATED_DRAW;
    let errors = faults.errors.iter().map(|error| error.diagnostic());
    let diagnostics = errors.chain(faults.warnings.iter().filter(is_compilers));
    let place = |site: &Site, offset| (std::sync::Arc::as_ptr(&site.source), offset);
    let mut blamed: Vec<_> =
        diagnostics.flat_map(|diagnostic| &diagnostic.sites).map(|(site, _)| place(site, site.span.start)).collect();
    blamed.sort_unstable();
    let is_blamed = |rule: &&Site| {
        let next = blamed.get(blamed.partition_point(|&other| other < place(rule, rule.span.start)));
        next.is_some_and(|&next| next < place(rule, rule.span.end))
    };
    let mut sound: HashSet<u64> = rules.iter().map(hash).collect();
    for rule in rules.iter().filter(is_blamed) {
        sound.remove(&hash(rule));
    }
    SoundRules(sound)
}
