//! Publishing what the checks have found, and offering its fixes.

use std::collections::BTreeMap;
use std::io;
use std::path::PathBuf;
use std::sync::Arc;

use gen_lsp_types as lsp;
use hashbrown::HashSet;

use super::checks::Checks;
use super::client::Client;
use super::convert::{location, range, span_of, uri_of, workspace_edit};
use super::lenses;
use crate::Severity;
use crate::diagnostic::Span;
use crate::editing::{self, File, Finding, Home, Workspace};

/// What the editor has been told of each file, by URI.
#[derive(Default)]
pub(super) struct Published(BTreeMap<String, Sheet>);

#[derive(PartialEq)]
struct Sheet {
    key: PathBuf,
    version: Option<i32>,
    diagnostics: Vec<lsp::Diagnostic>,
}

impl Published {
    /// Forgets what a buffer was told, since an editor that opens it anew may have.
    pub fn forget(&mut self, uri: &str) {
        if let Some(sheet) = self.0.get_mut(uri) {
            sheet.version = None;
        }
    }

    /// Tells the editor what has changed, of each file that no check is under way for.
    pub fn update(&mut self, checks: &Checks, workspace: &Workspace, client: &mut Client) -> io::Result<()> {
        let mut sheets = BTreeMap::new();
        for file in checks.fresh_reports().flat_map(|report| &report.files) {
            let version = if let Home::Buffer { version, .. } = file.home { Some(version) } else { None };
            sheets.entry(uri_of(file).0).or_insert_with(|| {
                let diagnostics = findings_in(file, checks).map(diagnostic).collect();
                Sheet { key: file.key.clone(), version, diagnostics }
            });
        }
        for (uri, sheet) in &self.0 {
            sheets.entry(uri.clone()).or_insert_with(|| Sheet {
                key: sheet.key.clone(),
                version: None,
                diagnostics: Vec::new(),
            });
        }
        for (uri, sheet) in sheets.into_iter().filter(|(_, sheet)| !checks.is_pending(&sheet.key, workspace)) {
            let is_blank = sheet.version.is_none() && sheet.diagnostics.is_empty();
            let told = self.0.remove(&uri);
            if told.as_ref().map_or(!is_blank, |told| *told != sheet || is_blank) {
                let Sheet { version, ref diagnostics, .. } = sheet;
                let params = lsp::PublishDiagnosticsParams {
                    uri: lsp::Uri(uri.clone()),
                    version,
                    diagnostics: diagnostics.clone(),
                };
                client.notify::<lsp::PublishDiagnosticsNotification>(params)?;
            }
            if !is_blank {
                self.0.insert(uri, sheet);
            }
        }
        Ok(())
    }
}

/// Each once, though several buffers may load the file.
fn findings_in<'c>(file: &File, checks: &'c Checks) -> impl Iterator<Item = &'c Finding> {
    let mut seen = HashSet::new();
    let all = checks.fresh_reports().flat_map(|report| &report.findings);
    all.filter(move |own| own.place.file.key == file.key && seen.insert((own.place.span, &own.diagnostic.message)))
}

fn diagnostic(finding: &Finding) -> lsp::Diagnostic {
    let Finding { diagnostic, place, related } = finding;
    let severity = match diagnostic.severity {
        Severity::Error => lsp::DiagnosticSeverity::Error,
        Severity::Warning => lsp::DiagnosticSeverity::Warning,
        Severity::Note => lsp::DiagnosticSeverity::Information,
    };
    let message = match &diagnostic.hint {
        Some(hint) => format!("{}\nhint: {hint}", diagnostic.message),
        None => diagnostic.message.clone(),
    };
    let relate = |(place, label): &(_, String)| lsp::DiagnosticRelatedInformation {
        location: location(place),
        message: if label.is_empty() { "and here".to_owned() } else { label.clone() },
    };
    lsp::Diagnostic {
        range: range(place.span, &place.file),
        severity: Some(severity),
        code: Some(lsp::Code::String(diagnostic.code.name().to_owned())),
        code_description: None,
        source: Some("belfrog".to_owned()),
        message: lsp::Message::String(message),
        tags: None,
        related_information: (!related.is_empty()).then(|| related.iter().map(relate).collect()),
        data: None,
    }
}

/// The fixes for the diagnostics on the lines of a range and, `with_lenses`, the lenses of its questions.
pub(super) fn code_actions(
    file: &Arc<File>,
    params: &lsp::CodeActionParams,
    with_lenses: bool,
    checks: &Checks,
    workspace: &Workspace,
) -> Vec<lsp::CodeAction> {
    let is_wanted = |kind| params.context.only.as_ref().is_none_or(|only| only.contains(kind));
    let asked = span_of(params.range, file);
    let touches = |span: Span| span.start <= asked.end && asked.start <= span.end;
    let is_on_lines = |finding: &&Finding| {
        let own = range(finding.place.span, file);
        own.start.line <= params.range.end.line && params.range.start.line <= own.end.line
    };
    let mut findings: Vec<&Finding> = findings_in(file, checks).filter(is_on_lines).collect();
    if findings.iter().any(|finding| touches(finding.place.span)) {
        findings.retain(|finding| touches(finding.place.span));
    }
    let mut actions = Vec::new();
    for finding in findings.into_iter().filter(|_| is_wanted(&lsp::CodeActionKind::QuickFix)) {
        for (rank, cure) in editing::cures(&finding.diagnostic, workspace.commands()).into_iter().enumerate() {
            let edit = Some(workspace_edit([(Arc::clone(&finding.place.file), cure.edits)]));
            if actions.iter().any(|other: &lsp::CodeAction| other.edit == edit) {
                continue;
            }
            actions.push(lsp::CodeAction {
                title: cure.title,
                kind: Some(lsp::CodeActionKind::QuickFix),
                diagnostics: Some(vec![diagnostic(finding)]),
                is_preferred: Some(rank == 0),
                edit,
                ..Default::default()
            });
        }
    }
    if with_lenses && is_wanted(&lsp::CodeActionKind::Source) {
        let question = editing::questions(file).find(|question| touches(question.span));
        for command in question.into_iter().flat_map(|question| lenses::commands(question, file)) {
            let kind = Some(lsp::CodeActionKind::Source);
            actions.push(lsp::CodeAction {
                title: command.title.clone(),
                kind,
                command: Some(command),
                ..Default::default()
            });
        }
    }
    actions
}
