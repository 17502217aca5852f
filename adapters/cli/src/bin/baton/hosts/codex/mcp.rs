//! As much of MCP as a server with a few tools needs: JSON-RPC, one message to a line.

use crate::{or_tell, print};
use anyhow::{Context, Result};
use serde_json::{Value, json};
use std::io;

const PROTOCOL: &str = "2025-06-18";
const METHOD_NOT_FOUND: i32 = -32601;

pub trait Server {
    /// The tools that the model is offered. Codex and its hooks can call others too.
    fn listed(&self) -> Vec<Value>;

    fn call(&mut self, tool: &str, arguments: &Value, thread: &str) -> Result<String>;
}

pub fn serve(server: &mut dyn Server) -> Result<()> {
    for line in io::stdin().lines() {
        let parsed = serde_json::from_str::<Value>(&line?).context("unreadable request");
        let Some(request) = or_tell(parsed) else { continue };
        let (Some(id), Some(method)) = (request.get("id"), request["method"].as_str()) else { continue };
        let response = match answer(server, method, &request["params"]) {
            Some(result) => json!({ "jsonrpc": "2.0", "id": id, "result": result }),
            None => {
                json!({ "jsonrpc": "2.0", "id": id, "error": { "code": METHOD_NOT_FOUND, "message": method } })
            }
        };
        print(&response.to_string())?;
    }
    Ok(())
}

fn answer(server: &mut dyn Server, method: &str, parameters: &Value) -> Option<Value> {
    Some(match method {
        "initialize" => json!({
            "protocolVersion": PROTOCOL,
            "capabilities": { "tools": {} },
            "serverInfo": { "name": "baton", "version": env!("CARGO_PKG_VERSION") },
        }),
        "ping" => json!({}),
        "tools/list" => json!({ "tools": server.listed() }),
        "tools/call" => {
            let [tool, thread] = [&parameters["name"], &parameters["_meta"]["threadId"]]
                .map(|text| text.as_str().unwrap_or_default());
            let result = server.call(tool, &parameters["arguments"], thread);
            let is_error = result.is_err();
            let text = result.unwrap_or_else(|error| format!("{error:#}"));
            json!({ "content": [{ "type": "text", "text": text }], "isError": is_error })
        }
        _ => return None,
    })
}
