//! A component under wasmtime, with no imports, limited fuel and a memory cap.

mod values;

use crate::wire;
use anyhow::{Context, Result, ensure};
use baton_cli::Guest;
use baton_guest::wit::{CommandEvent, Outcome, Step, TurnEvent, UsageEvent};
use serde_json::Value;
use std::path::Path;
use wasmtime::component::{ComponentExportIndex, InstancePre, Linker, Val};
use wasmtime::{Config, Engine, Store, StoreLimits, StoreLimitsBuilder};

const INTERFACE: &str = "baton:handoff/policy@1.0.0";
/// About one unit to an instruction, so a loop is stopped within seconds.
const FUEL_PER_CALL: u64 = 10_000_000_000;
const MAX_MEMORY_BYTES: usize = 256 << 20;

/// Compiled once, and cheap to clone and to instantiate.
#[derive(Clone)]
pub struct Component {
    linked: InstancePre<StoreLimits>,
    interface: ComponentExportIndex,
}

impl Component {
    /// Fails if the component imports anything, or lacks Baton's interface.
    pub fn load(path: &Path) -> Result<Self> {
        Self::compile(path).with_context(|| format!("cannot load {}", path.display()))
    }

    fn compile(path: &Path) -> Result<Self> {
        let engine = Engine::new(Config::new().consume_fuel(true))?;
        let component = wasmtime::component::Component::new(&engine, std::fs::read(path)?)?;
        let interface = component
            .get_export_index(None, INTERFACE)
            .with_context(|| format!("it does not export {INTERFACE}"))?;
        Ok(Self { linked: Linker::new(&engine).instantiate_pre(&component)?, interface })
    }

    pub fn instantiate(&self) -> Result<Instance> {
        let limits =
            StoreLimitsBuilder::new().memory_size(MAX_MEMORY_BYTES).trap_on_grow_failure(true).build();
        let mut store = Store::new(self.linked.engine(), limits);
        store.limiter(|limits| limits);
        store.set_fuel(FUEL_PER_CALL)?;
        let exports = self.linked.instantiate(&mut store)?;
        Ok(Instance { store, exports, interface: self.interface })
    }
}

pub struct Instance {
    store: Store<StoreLimits>,
    exports: wasmtime::component::Instance,
    interface: ComponentExportIndex,
}

impl Instance {
    fn call(&mut self, name: &str, arguments: Vec<Value>) -> Result<Step> {
        let index = self.exports.get_export_index(&mut self.store, Some(&self.interface), name);
        let function = index
            .and_then(|index| self.exports.get_func(&mut self.store, index))
            .with_context(|| format!("the component has no `{name}`"))?;
        let signature = function.ty(&self.store);
        ensure!(signature.params().len() == arguments.len(), "`{name}` has another signature");
        let lowered =
            arguments.into_iter().zip(signature.params()).map(|(value, (_, ty))| values::lower(value, &ty));
        let lowered = lowered.collect::<Result<Vec<_>>>()?;

        let mut results = [Val::Bool(false)];
        self.store.set_fuel(FUEL_PER_CALL)?;
        function.call(&mut self.store, &lowered, &mut results)?;
        let [step] = results;
        wire::decode("step", values::lift(step)?)
    }
}

impl Guest for Instance {
    fn on_usage(&mut self, event: UsageEvent) -> Result<Step> {
        self.call("on-usage", vec![wire::encode("event", &event)])
    }

    fn on_turn(&mut self, event: TurnEvent) -> Result<Step> {
        self.call("on-turn", vec![wire::encode("event", &event)])
    }

    fn on_command(&mut self, event: CommandEvent) -> Result<Step> {
        self.call("on-command", vec![wire::encode("event", &event)])
    }

    fn resume(&mut self, task: u32, outcome: Outcome) -> Result<Step> {
        self.call("resume", vec![task.into(), wire::encode("outcome", &outcome)])
    }
}
