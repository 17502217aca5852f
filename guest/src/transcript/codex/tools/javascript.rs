//! Finds the calls of tools in a script without running it. Only what is written out as a literal is known.

use serde_json::{Map, Value};

/// Each may take a pass over the rest of the script.
const MAX_CALLS: usize = 64;
const MAX_DEPTH: usize = 8;
const QUOTES: [char; 3] = ['"', '\'', '`'];

/// Each tool with its argument, in which whatever the script computes is null.
pub fn tool_calls(script: &str) -> Vec<(String, Value)> {
    let (mut source, mut calls) = (UnreadCode(script), Vec::new());
    while !source.0.is_empty() && calls.len() < MAX_CALLS {
        if source.take("tools.") {
            let tool = source.name();
            if source.take("(") {
                // A copy reads the argument, which may hold further calls.
                calls.push((tool.into(), UnreadCode(source.0).value(0)));
            }
        } else {
            source.skip_token();
        }
    }
    calls
}

/// What is still to be read.
struct UnreadCode<'a>(&'a str);

impl<'a> UnreadCode<'a> {
    fn take(&mut self, token: &str) -> bool {
        self.0 = self.0.trim_start();
        self.0.strip_prefix(token).map(|rest| self.0 = rest).is_some()
    }

    fn name(&mut self) -> &'a str {
        let end = self.0.find(|c: char| !c.is_alphanumeric() && c != '_').unwrap_or(self.0.len());
        let (name, rest) = self.0.split_at(end);
        self.0 = rest;
        name
    }

    fn next_char(&mut self) -> Option<char> {
        let next = self.0.chars().next()?;
        self.0 = &self.0[next.len_utf8()..];
        Some(next)
    }

    fn skip_token(&mut self) {
        if self.take("//") {
            self.0 = self.0.split_once('\n').map_or("", |(_, rest)| rest);
        } else if self.take("/*") {
            self.0 = self.0.split_once("*/").map_or("", |(_, rest)| rest);
        } else if self.0.starts_with(QUOTES) {
            self.string();
        } else if self.name().is_empty() {
            self.next_char();
        }
    }

    /// Reads up to the comma or the bracket that ends an expression.
    fn value(&mut self, depth: usize) -> Value {
        let mut value = if depth < MAX_DEPTH { self.literal(depth + 1) } else { None };
        let mut open_brackets = 0;
        loop {
            self.0 = self.0.trim_start();
            match self.0.chars().next() {
                None => return Value::Null,
                Some(',' | ')' | ']' | '}') if open_brackets == 0 => return value.unwrap_or_default(),
                Some('(' | '[' | '{') => open_brackets += 1,
                Some(')' | ']' | '}') => open_brackets -= 1,
                Some(_) => {}
            }
            value = None;
            self.skip_token();
        }
    }

    fn literal(&mut self, depth: usize) -> Option<Value> {
        if self.take("{") {
            let mut fields = Map::new();
            while !self.take("}") {
                let name = if self.0.starts_with(QUOTES) { self.string() } else { Some(self.name().into()) };
                self.take(":");
                fields.insert(name.unwrap_or_default(), self.value(depth));
                self.end_entry('}')?;
            }
            Some(Value::Object(fields))
        } else if self.take("[") {
            let mut list = Vec::new();
            while !self.take("]") {
                list.push(self.value(depth));
                self.end_entry(']')?;
            }
            Some(Value::Array(list))
        } else if self.0.starts_with(QUOTES) {
            self.string().map(Value::String)
        } else {
            self.name().parse::<u64>().ok().map(Value::from)
        }
    }

    fn end_entry(&mut self, closing_bracket: char) -> Option<()> {
        (self.take(",") || self.0.starts_with(closing_bracket)).then_some(())
    }

    /// Passes over a template that computes a part of itself, and returns nothing for it.
    fn string(&mut self) -> Option<String> {
        let quote = self.next_char()?;
        let (mut text, mut is_computed) = (String::new(), false);
        loop {
            match self.next_char()? {
                c if c == quote => return (!is_computed).then_some(text),
                '\\' => text.extend(self.escape()),
                c => {
                    is_computed |= quote == '`' && c == '$' && self.0.starts_with('{');
                    text.push(c);
                }
            }
        }
    }

    fn escape(&mut self) -> Option<char> {
        match self.next_char()? {
            'n' => Some('\n'),
            'r' => Some('\r'),
            't' => Some('\t'),
            '\n' => None,
            'u' => {
                let code = u32::from_str_radix(self.0.get(..4)?, 16).ok()?;
                self.0 = &self.0[4..];
                Some(char::from_u32(code).unwrap_or(char::REPLACEMENT_CHARACTER))
            }
            other => Some(other),
        }
    }
}
