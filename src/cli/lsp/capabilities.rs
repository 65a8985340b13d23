//! What the two sides tell each other at the start.

use std::path::PathBuf;

use serde_json::{Value, json};

use super::convert::path_of;
use super::{lenses, tokens};

const WATCHED: &str = "**/*.{snlog,csv,tsv,txt,facts,gz,json,jsonl,parquet,xlsx,ods,db,sqlite,bif,xmlbif,net}";

/// What the editor can do. It is read leniently, so that a member which belfrog has no use for can't fail the start.
#[derive(Clone, Copy, Default)]
pub(super) struct Abilities {
    pub markdown_in_hover: bool,
    pub markdown_in_completion: bool,
    pub nested_symbols: bool,
    pub watches_files: bool,
    /// It has code actions and no lenses, as Helix does.
    pub lacks_lenses: bool,
    /// It shows what a lens's command returns, so no message need repeat that.
    pub shows_results: bool,
}

impl Abilities {
    pub fn of(params: &Value) -> Self {
        let text = &params["capabilities"]["textDocument"];
        let has_markdown = |formats: &Value| formats.as_array().is_some_and(|all| all.contains(&json!("markdown")));
        Self {
            markdown_in_hover: has_markdown(&text["hover"]["contentFormat"]),
            markdown_in_completion: has_markdown(&text["completion"]["completionItem"]["documentationFormat"]),
            nested_symbols: text["documentSymbol"]["hierarchicalDocumentSymbolSupport"] == true,
            watches_files: params["capabilities"]["workspace"]["didChangeWatchedFiles"]["dynamicRegistration"] == true,
            lacks_lenses: text["codeAction"].is_object() && text["codeLens"].is_null(),
            shows_results: params["initializationOptions"]["showsResults"] == true,
        }
    }
}

pub(super) fn folders(params: &Value) -> Vec<PathBuf> {
    let uris: Vec<&Value> = match params["workspaceFolders"].as_array() {
        Some(folders) => folders.iter().map(|folder| &folder["uri"]).collect(),
        None => vec![&params["rootUri"]],
    };
    uris.into_iter().filter_map(|uri| path_of(uri.as_str()?)).collect()
}

pub(super) fn of_server() -> Value {
    json!({
        "serverInfo": { "name": "belfrog", "version": env!("CARGO_PKG_VERSION") },
        "capabilities": {
            "positionEncoding": "utf-16",
            // With the whole text in each change, a message that is lost does no lasting harm.
            "textDocumentSync": { "openClose": true, "change": 1, "save": true },
            "codeActionProvider": { "codeActionKinds": ["quickfix", "source"] },
            "codeLensProvider": { "resolveProvider": false },
            "completionProvider": { "triggerCharacters": ["?"] },
            "definitionProvider": true,
            "documentFormattingProvider": true,
            "documentHighlightProvider": true,
            "documentSymbolProvider": true,
            "executeCommandProvider": { "commands": lenses::COMMANDS.map(|command| command.name) },
            "hoverProvider": true,
            "referencesProvider": true,
            "renameProvider": { "prepareProvider": true },
            "semanticTokensProvider": {
                "legend": { "tokenTypes": tokens::TYPES, "tokenModifiers": tokens::MODIFIERS },
                "full": true,
                "range": true,
            },
            "workspaceSymbolProvider": true,
            "workspace": { "workspaceFolders": { "supported": true, "changeNotifications": true } },
        },
    })
}

/// The request to hear of changes to the files that a check may look for.
pub(super) fn watchers() -> Value {
    json!({ "registrations": [{
        "id": "files",
        "method": "workspace/didChangeWatchedFiles",
        "registerOptions": { "watchers": [{ "globPattern": WATCHED }] },
    }]})
}
