//! Every code that belfrog's core gives. `docs/codes.md` lists them, and a name never changes.

use super::code::{Code, ErrorKind};

/// Syntax.
impl Code {
    /// The text does not follow the grammar.
    pub const SYNTAX_ERROR: Code = Code::new("syntax-error");
    /// A bracket, a quote or a comment is never closed.
    pub const UNCLOSED: Code = Code::new("unclosed");
    /// A formula has no `.`, `!` or `?` after it.
    pub const MISSING_TERMINATOR: Code = Code::new("missing-terminator");
    /// A number or an escape is malformed.
    pub const INVALID_LITERAL: Code = Code::new("invalid-literal");
    /// No command has this word.
    pub const UNKNOWN_COMMAND: Code = Code::new("unknown-command");
    /// A command or a clause is not written as it must be.
    pub const COMMAND_USAGE: Code = Code::new("command-usage");
    /// This part of SNePS is not supported.
    pub const UNSUPPORTED_SNEPS: Code = Code::new("unsupported-sneps");
    /// The text given as a question is not exactly one question.
    pub const NOT_A_QUESTION: Code = Code::new("not-a-question");
    /// The standard layout would change what a statement means.
    pub const UNFORMATTABLE: Code = Code::new("unformattable");
}

/// Statements and rules.
impl Code {
    /// The question has no variable of this name.
    pub const UNKNOWN_VARIABLE: Code = Code::new("unknown-variable");
    /// No formula has this number.
    pub const UNKNOWN_WFF: Code = Code::new("unknown-wff");
    /// No context has this name.
    pub const UNKNOWN_CONTEXT: Code = Code::new("unknown-context");
    /// No rule library has this name.
    pub const UNKNOWN_LIBRARY: Code = Code::new("unknown-library");
    /// No pass has this name.
    pub const UNKNOWN_PASS: Code = Code::new("unknown-pass");
    /// A set, `_`, `unproven` or a fold stands where it can't.
    pub const MISPLACED_FORM: Code = Code::new("misplaced-form");
    /// The bounds of a connective or a quantifier can't be met.
    pub const INVALID_BOUNDS: Code = Code::new("invalid-bounds");
    /// An assertion has a variable that no quantifier binds.
    pub const FREE_VARIABLE: Code = Code::new("free-variable");
    /// A quantifier lists a variable twice, or only two folds share one.
    pub const REPEATED_VARIABLE: Code = Code::new("repeated-variable");
    /// Nothing binds an argument that a procedure or a fold needs.
    pub const UNBOUND_ARGUMENT: Code = Code::new("unbound-argument");
    /// A question or a call holds for every value of a variable.
    pub const INFINITE_ANSWERS: Code = Code::new("infinite-answers");
    /// The data have a cycle through a fold, or a recursion passes through a read of every answer.
    pub const UNSTRATIFIED: Code = Code::new("unstratified");
    /// `unproven` in a recursion leaves some facts neither derived nor unproven.
    pub const UNDECIDED: Code = Code::new("undecided");
    /// An expression applies a name that is no procedure.
    pub const UNKNOWN_PROCEDURE: Code = Code::new("unknown-procedure");
    /// A name is made of variables and hyphens, and was probably meant as a subtraction.
    pub const HYPHEN: Code = Code::new("hyphen");
    /// A value breaks the type that `declare` or `load-facts` gives its column.
    pub const DECLARED_TYPE: Code = Code::new("declared-type");
    /// `keep-min` or `keep-max` can't be computed for these rules.
    pub const INVALID_KEEP: Code = Code::new("invalid-keep");
    /// A draw's chance is no number from 0 to 1, or its members' chances don't add up.
    pub const INVALID_CHANCE: Code = Code::new("invalid-chance");
    /// A fold, `keep-min`, `keep-max`, a procedure's read or a plain question rests on facts that only some worlds have.
    pub const UNCERTAIN_FACTS: Code = Code::new("uncertain-facts");
    /// A rule file loads itself.
    pub const LOAD_CYCLE: Code = Code::new("load-cycle");
    /// An `expect` statement does not hold.
    pub const EXPECTATION_FAILED: Code = Code::new("expectation-failed").of_kind(ErrorKind::Expectation);
    /// No proof was found of something that is believed.
    pub const NO_PROOF: Code = Code::new("no-proof");
}

/// Likely slips.
impl Code {
    /// No fact, rule or procedure defines a predicate that is used.
    pub const UNKNOWN_PREDICATE: Code = Code::new("unknown-predicate");
    /// A predicate is used with one number of arguments and defined with another.
    pub const WRONG_ARITY: Code = Code::new("wrong-arity");
    /// Only the opposite sign of an antecedent can be derived.
    pub const NEVER_HOLDS: Code = Code::new("never-holds");
    /// A quantifier binds a variable that is never used.
    pub const UNUSED_VARIABLE: Code = Code::new("unused-variable");
    /// A constant looks as if it were meant as a variable.
    pub const CONSTANT_LIKE_VARIABLE: Code = Code::new("constant-like-variable");
    /// Braces before `=>` mean "or", where "and" may be meant.
    pub const OR_ENTAILMENT: Code = Code::new("or-entailment");
    /// An argument builds a term, though its name is a procedure's.
    pub const TERM_LIKE_CALL: Code = Code::new("term-like-call");
    /// The same draw is stated twice.
    pub const REPEATED_DRAW: Code = Code::new("repeated-draw");
    /// Facts or rules take over the name of a procedure.
    pub const SHADOWED_PROCEDURE: Code = Code::new("shadowed-procedure");
    /// No hypothesis matches what is to be removed.
    pub const NOTHING_REMOVED: Code = Code::new("nothing-removed");
    /// A SNePS command empties the knowledge base.
    pub const KNOWLEDGE_CLEARED: Code = Code::new("knowledge-cleared");
}

/// Beliefs.
impl Code {
    /// A formula and its denial are both derived.
    pub const CONTRADICTION: Code = Code::new("contradiction");
    /// A hypothesis was removed to end a contradiction.
    pub const BELIEF_REVISED: Code = Code::new("belief-revised");
    /// A command reports a setting.
    pub const SETTING: Code = Code::new("setting");
    /// Something can't be listed or checked, and the work goes on without it.
    pub const LEFT_OUT: Code = Code::new("left-out");
}

/// Files and data.
impl Code {
    /// The statement may not use files.
    pub const FILE_ACCESS_DENIED: Code = Code::new("file-access-denied");
    /// A file, a folder or the terminal can't be read.
    pub const UNREADABLE_FILE: Code = Code::new("unreadable-file");
    /// A Parquet file, a JSON file, a workbook or a database is damaged, or is not of the format that its name says.
    pub const DAMAGED_FILE: Code = Code::new("damaged-file");
    /// A workbook or a database lacks the sheet or the table, or has several and none is named.
    pub const UNKNOWN_PART: Code = Code::new("unknown-part");
    /// What follows `query` is not one `SELECT`, or SQLite rejects it.
    pub const INVALID_SQL: Code = Code::new("invalid-sql");
    /// A value from outside, such as an infinity or a list, is none that a cell can hold.
    pub const UNFIT_VALUE: Code = Code::new("unfit-value");
    /// A file can't be written.
    pub const UNWRITABLE_FILE: Code = Code::new("unwritable-file");
    /// Writing would destroy a file that was loaded, or one of another kind.
    pub const WOULD_OVERWRITE: Code = Code::new("would-overwrite");
    /// A file's name does not tell a format that can be written.
    pub const UNKNOWN_FORMAT: Code = Code::new("unknown-format");
    /// The bytes are not text in the encoding, or the encoding is unknown.
    pub const INVALID_ENCODING: Code = Code::new("invalid-encoding");
    /// A file, a folder or a table has no rows.
    pub const EMPTY_DATA: Code = Code::new("empty-data");
    /// A row has the wrong number of cells, an open quote, or a value that no fact can hold.
    pub const MALFORMED_ROW: Code = Code::new("malformed-row");
    /// A row may be a header, a title, a remark or a total, and not data.
    pub const DOUBTFUL_ROW: Code = Code::new("doubtful-row");
    /// It is not clear what separates the cells.
    pub const DOUBTFUL_SEPARATOR: Code = Code::new("doubtful-separator");
    /// It is not clear which number a cell means, or a number stands for text that it does not print as.
    pub const DOUBTFUL_NUMBER: Code = Code::new("doubtful-number");
    /// It is not clear which date a cell means.
    pub const DOUBTFUL_DATE: Code = Code::new("doubtful-date");
    /// Cells that are spelled differently are read as one value, or nearly equal ones as two.
    pub const LOOK_ALIKE_CELLS: Code = Code::new("look-alike-cells");
    /// The file or the table has no column of this name.
    pub const UNKNOWN_COLUMN: Code = Code::new("unknown-column");
    /// A column's name is repeated or missing.
    pub const COLUMN_NAME: Code = Code::new("column-name");
    /// A rule computes with a word that stands in a column of numbers.
    pub const TEXT_AMONG_NUMBERS: Code = Code::new("text-among-numbers");
    /// Loaded text is ordered or computed with as a date, and is no ISO date.
    pub const TEXT_AS_DATE: Code = Code::new("text-as-date");
    /// A fold would count equal rows of a file once.
    pub const EQUAL_ROWS: Code = Code::new("equal-rows");
}

/// Procedures and commands.
impl Code {
    /// A procedure can't be registered with this signature or name.
    pub const INVALID_PROCEDURE: Code = Code::new("invalid-procedure");
    /// A procedure or a command broke the rules for its calls.
    pub const PROCEDURE_CONTRACT: Code = Code::new("procedure-contract");
    /// A procedure or a command panicked.
    pub const PLUGIN_PANIC: Code = Code::new("plugin-panic");
    /// A procedure reads a value that is missing, or that depends on the call itself.
    pub const NO_VALUE: Code = Code::new("no-value");
    /// A procedure reads one value and finds two.
    pub const AMBIGUOUS_VALUE: Code = Code::new("ambiguous-value");
    /// An answer's value does not fit the Rust type that is asked for.
    pub const WRONG_TYPE: Code = Code::new("wrong-type");
    /// A procedure or a command failed, and gave no code.
    pub const PLUGIN_ERROR: Code = Code::new("plugin-error");
    /// A procedure or a command reached a limit, and gave no code.
    pub const PLUGIN_LIMIT: Code = Code::limit("plugin-limit");
    /// A procedure or a command gave a note or a warning with no code.
    pub const PLUGIN_MESSAGE: Code = Code::new("plugin-message");
}

/// Limits.
impl Code {
    /// The work was cancelled.
    pub const CANCELLED: Code = Code::new("cancelled").of_kind(ErrorKind::Cancelled);
    /// The time has run out.
    pub const TIME_LIMIT: Code = Code::limit("time-limit");
    /// The work needs more memory than it may use.
    pub const MEMORY_LIMIT: Code = Code::limit("memory-limit");
    /// There are too many derived facts.
    pub const FACT_LIMIT: Code = Code::limit("fact-limit");
    /// A recursion still grows after the limit on rounds, or improves a kept value for ever.
    pub const ENDLESS_RECURSION: Code = Code::limit("endless-recursion");
    /// A term, a number or a formula is too deep or too large.
    pub const TERM_LIMIT: Code = Code::limit("term-limit");
    /// Something else is larger than belfrog can take, such as a range, a proof or a picture.
    pub const SIZE_LIMIT: Code = Code::limit("size-limit");
    /// The threads can't be started.
    pub const NO_THREADS: Code = Code::limit("no-threads");
    /// A limit is set higher than it can be.
    pub const INVALID_LIMIT: Code = Code::new("invalid-limit");
}

/// The command line.
impl Code {
    /// There is nothing to draw for what was asked.
    pub const NOTHING_TO_DRAW: Code = Code::new("nothing-to-draw");
    /// There were warnings, and `--deny-warnings` forbids them.
    pub const WARNINGS_DENIED: Code = Code::new("warnings-denied");
}
