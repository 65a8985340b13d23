//! SQLite databases: a table, or the rows of one `SELECT`. The database is never written.

use std::io::Read;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use percent_encoding::{NON_ALPHANUMERIC, percent_encode};
use rusqlite::config::DbConfig;
use rusqlite::hooks::{AuthAction, AuthContext, Authorization};
use rusqlite::limits::Limit;
use rusqlite::types::ValueRef;
use rusqlite::{Connection, ErrorCode, MAIN_DB, OpenFlags, Statement};

use super::{Request, choose_part, damaged};
use crate::data::clauses::Part;
use crate::data::datum::Datum;
use crate::data::format::TypedFormat;
use crate::data::frame::{SeriesBuilder, TypedRows};
use crate::data::read::decode::read_bytes;
use crate::data::read::errors::unreadable;
use crate::diagnostic::{Code, Error, Result};
use crate::host::system::last_written;

/// The watch is checked after this many of SQLite's instructions.
const CHECKED_STEPS: i32 = 4096;
/// The longest value, or row, that a query may make. SQLite makes one with no check between.
const MOST_BYTES: i32 = 256 << 20;
/// These two bytes of a file's header are 2 if it keeps its latest changes in a write-ahead log, and else 1.
const JOURNAL_MARKS: std::ops::Range<usize> = 18..20;

pub(super) fn read(request: &Request<'_>) -> Result<TypedRows> {
    let Request { path, watch, .. } = *request;
    let Some(local) = watch.host().local_path(path) else { return select(copy_in_memory(request)?, request) };
    // A reader would make a log's files beside the database. With no log there, it can do without them and any lock.
    let is_at_rest = keeps_a_log(request)? && watch.host().local_path(&log_of(&local)).is_none();
    let written = last_written(&local);
    let name = percent_encode(local.as_os_str().as_encoded_bytes(), NON_ALPHANUMERIC);
    let uri = format!("file:{name}?mode=ro&immutable={}", u8::from(is_at_rest));
    let flags = OpenFlags::SQLITE_OPEN_READ_ONLY | OpenFlags::SQLITE_OPEN_URI | OpenFlags::SQLITE_OPEN_NO_MUTEX;
    let rows = select(Connection::open_with_flags(uri, flags).map_err(|error| fault(request, &error))?, request);
    if is_at_rest && last_written(&local) != written {
        let message = format!("{} changed while it was being read", path.display());
        return Err(Error::new(Code::UNREADABLE_FILE, message).with_hint("load it again"));
    }
    rows
}

fn log_of(database: &Path) -> PathBuf {
    let mut name = database.as_os_str().to_owned();
    name.push("-wal");
    name.into()
}

fn keeps_a_log(request: &Request<'_>) -> Result<bool> {
    let mut header = Vec::new();
    let file = request.watch.host().open(request.path);
    file.and_then(|file| file.take(JOURNAL_MARKS.end as u64).read_to_end(&mut header))
        .map_err(|error| unreadable(request.path, &error))?;
    Ok(header.get(JOURNAL_MARKS) == Some(&[2, 2]))
}

/// For a host whose files are not on the disk.
fn copy_in_memory(request: &Request<'_>) -> Result<Connection> {
    let Request { path, watch, .. } = *request;
    let mut bytes = read_bytes(path, watch)?;
    if let Some(marks @ [2, 2]) = bytes.get_mut(JOURNAL_MARKS) {
        if watch.host().open(&log_of(path)).is_ok_and(|mut log| log.read_exact(&mut [0]).is_ok()) {
            let message = format!("{} has changes in a write-ahead log, which this host can't read", path.display());
            return Err(Error::new(Code::UNREADABLE_FILE, message).with_hint("close the program that writes it"));
        }
        marks.fill(1);
    }
    watch.check_room(bytes.len())?;
    let mut connection = Connection::open_in_memory().map_err(|error| fault(request, &error))?;
    connection
        .deserialize_read_exact(MAIN_DB, &bytes[..], bytes.len(), true)
        .map_err(|error| fault(request, &error))?;
    Ok(connection)
}

/// Lets statements only read, within the limits, whatever the file's own views and the query say.
fn confine(connection: &mut Connection, request: &Request<'_>) -> rusqlite::Result<()> {
    connection.set_db_config(DbConfig::SQLITE_DBCONFIG_DEFENSIVE, true)?;
    connection.set_db_config(DbConfig::SQLITE_DBCONFIG_TRUSTED_SCHEMA, false)?;
    // Otherwise a misspelt "column" would be a string.
    connection.set_db_config(DbConfig::SQLITE_DBCONFIG_DQS_DML, false)?;
    connection.set_limit(Limit::SQLITE_LIMIT_ATTACHED, 0)?;
    connection.set_limit(Limit::SQLITE_LIMIT_LENGTH, MOST_BYTES)?;
    connection.execute_batch("PRAGMA query_only = ON; PRAGMA temp_store = MEMORY; PRAGMA cell_size_check = ON")?;
    let watch = request.watch.clone();
    connection.progress_handler(CHECKED_STEPS, Some(move || watch.check().is_err()))
}

/// Compiles a query, unless it is not one `SELECT`.
fn prepare<'c>(connection: &'c mut Connection, query: &str, request: &Request<'_>) -> Result<Statement<'c>> {
    let is_compiled = Arc::new(AtomicBool::new(false));
    let may_run_pragmas = Arc::clone(&is_compiled);
    let mut is_select = None;
    // Some statements act as they are compiled, so it would be too late to look at them afterwards. Within a `SELECT`,
    // virtual tables compile writes that they never run, and ask about the file.
    let authorize = move |AuthContext { action, .. }: AuthContext<'_>| {
        let is_allowed = match action {
            _ if !*is_select.get_or_insert(matches!(action, AuthAction::Select)) => false,
            AuthAction::Pragma { pragma_name: "data_version" | "page_size", pragma_value: None } => true,
            AuthAction::Pragma { .. } => may_run_pragmas.load(Ordering::Relaxed),
            _ => true,
        };
        if is_allowed { Authorization::Allow } else { Authorization::Deny }
    };
    connection.authorizer(Some(authorize)).map_err(|error| fault(request, &error))?;
    let statement = connection.prepare(query).map_err(|error| fault(request, &error))?;
    if !statement.readonly() || statement.is_explain() != 0 || statement.column_count() == 0 {
        return Err(not_one_select());
    }
    // Tables such as `pragma_table_info` are all that can reach a pragma from here on.
    is_compiled.store(true, Ordering::Relaxed);
    Ok(statement)
}

fn select(mut connection: Connection, request: &Request<'_>) -> Result<TypedRows> {
    let failed = |error| fault(request, &error);
    confine(&mut connection, request).map_err(failed)?;
    let query = match &request.clauses.part {
        Some(Part::Query(query)) => query.clone(),
        Some(Part::Table(name)) => whole_table(&connection, Some(name), request)?,
        Some(Part::Sheet(_)) | None => whole_table(&connection, None, request)?,
    };
    let mut statement = prepare(&mut connection, &query, request)?;
    let declared: Vec<(String, bool)> =
        statement.columns().map(|column| (column.name().to_owned(), is_for_dates(column.decl_type()))).collect();
    let mut columns: Vec<_> =
        declared.iter().map(|(name, _)| request.wants(name).then(|| SeriesBuilder::new(request.watch))).collect();
    let mut count = 0;
    let mut rows = statement.query([]).map_err(failed)?;
    while let Some(row) = rows.next().map_err(failed)? {
        for (position, column) in columns.iter_mut().enumerate() {
            if let Some(column) = column {
                push(row.get_ref(position).map_err(failed)?, column)?;
            }
        }
        count += 1;
    }
    let mut read = Vec::new();
    for ((name, has_dates), column) in declared.into_iter().zip(columns) {
        let mut series = column.map(SeriesBuilder::finish).unwrap_or_default();
        if has_dates {
            series.drop_midnights(is_midnight);
        }
        read.push((name, series));
    }
    Ok(TypedRows::new(request.path, read, count))
}

/// The query for the table or the view that is `named`, or else for the only one.
fn whole_table(connection: &Connection, named: Option<&str>, request: &Request<'_>) -> Result<String> {
    let list = || -> rusqlite::Result<Vec<String>> {
        let query =
            r"SELECT name FROM sqlite_schema WHERE type IN ('table', 'view') AND name NOT LIKE 'sqlite\_%' ESCAPE '\'";
        connection.prepare(query)?.query_map([], |row| row.get(0))?.collect()
    };
    let tables = list().map_err(|error| fault(request, &error))?;
    let table = &tables[choose_part(request.path, "table", named, &tables)?];
    Ok(format!("SELECT * FROM \"{}\"", table.replace('"', "\"\"")))
}

fn push(value: ValueRef<'_>, column: &mut SeriesBuilder<'_>) -> Result<()> {
    match value {
        ValueRef::Null => column.push(Datum::Missing),
        ValueRef::Integer(whole) => column.push_whole(whole),
        ValueRef::Real(float) => column.push(Datum::Float(float)),
        ValueRef::Text(bytes) => match str::from_utf8(bytes) {
            Ok(text) => column.push(Datum::Text(text.into())),
            Err(_) => {
                column.note_unfit("text that is not UTF-8", "import the data again, in UTF-8");
                column.push(Datum::Missing)
            }
        },
        ValueRef::Blob(_) => column.push_of_unfit_type("binary data"),
    }
}

/// SQLite keeps dates as text, and only a column's declared type says that they are meant.
fn is_for_dates(declared: Option<&str>) -> bool {
    declared.map(str::to_ascii_uppercase).is_some_and(|kind| kind.starts_with("DATE") || kind.starts_with("TIMESTAMP"))
}

fn is_midnight(time: &str) -> bool {
    let fraction = time.strip_prefix([' ', 'T']).and_then(|time| time.strip_prefix("00:00:00"));
    time.is_empty() || fraction.is_some_and(|fraction| fraction.trim_start_matches(['.', '0']).is_empty())
}

fn not_one_select() -> Error {
    Error::new(Code::INVALID_SQL, "the query must be one SELECT statement")
        .with_hint("belfrog only reads a database, and other statements could write")
}

fn fault(request: &Request<'_>, error: &rusqlite::Error) -> Error {
    let path = request.path.display();
    let (code, cause) = match error {
        rusqlite::Error::SqlInputError { error, msg, .. } => (Some(error.code), msg.clone()),
        rusqlite::Error::MultipleStatement => return not_one_select(),
        other => (other.sqlite_error_code(), other.to_string()),
    };
    match code {
        Some(ErrorCode::OperationInterrupted) => request.watch.check().err().unwrap_or_else(Error::cancelled),
        Some(ErrorCode::AuthorizationForStatementDenied | ErrorCode::ReadOnly) if is_query(request) => not_one_select(),
        Some(ErrorCode::TooBig) => {
            Error::new(Code::SIZE_LIMIT, format!("{path} gives a value of more than {} MiB", MOST_BYTES >> 20))
        }
        Some(ErrorCode::OutOfMemory) => Error::new(Code::MEMORY_LIMIT, format!("can't read {path}: {cause}")),
        Some(ErrorCode::DatabaseBusy | ErrorCode::CannotOpen | ErrorCode::SystemIoFailure | ErrorCode::ReadOnly) => {
            Error::new(Code::UNREADABLE_FILE, format!("can't read {path}: {cause}"))
        }
        Some(ErrorCode::DatabaseCorrupt | ErrorCode::NotADatabase) => damaged(request.path, TypedFormat::Sqlite, cause),
        _ if is_query(request) => Error::new(Code::INVALID_SQL, format!("the query fails on {path}: {cause}")),
        _ => Error::new(Code::UNREADABLE_FILE, format!("can't read {path}: {cause}")),
    }
}

fn is_query(request: &Request<'_>) -> bool {
    matches!(request.clauses.part, Some(Part::Query(_)))
}
