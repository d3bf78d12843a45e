//! Describes a checked class for the extension, and writes the functions that the engine enters by.

use std::sync::Arc;

use easy_ext::ext;
use turmeric_compiler::check::body::after;
use turmeric_compiler::checker::Checker;
use turmeric_compiler::world::{DefId, DefKind, ModuleId};
use turmeric_engine_api::{
    Action, Constant, EngineType, Method, NamedConstant, Parameter, Property, ScriptClass, Signal,
    VariantType,
};
use turmeric_ir::{Callee, Expr, ExprKind, Ty};
use turmeric_syntax::{Name, Span};

use super::Class;
use super::accessors::CheckedField;
use super::instance::ASKS_FOR_INSTANCE;
use crate::host::{as_host, godot_name};
use crate::prelude::*;

/// The hooks that the engine expects to reach every script in a line of inheritance.
const CHAINED_HOOKS: [&str; 7] = [
    "_notification",
    "_get",
    "_set",
    "_get_property_list",
    "_validate_property",
    "_property_can_revert",
    "_property_get_revert",
];

type Functions = indexmap::IndexSet<DefId, rustc_hash::FxBuildHasher>;

/// The functions that a class's own unit must hold. Its description numbers them after its bases'.
#[derive(Default)]
pub(crate) struct Roots {
    inherited: usize,
    pub own: Functions,
}

impl Roots {
    /// Those of a subclass, before it has any.
    pub fn after(base: &Self) -> Self {
        Self { inherited: base.inherited + base.own.len(), own: Functions::default() }
    }

    pub fn add(&mut self, def: DefId) -> usize {
        self.inherited + self.own.insert_full(def).0
    }
}

#[ext(ScriptAssembleExt)]
pub(crate) impl Checker<'_> {
    fn assemble(
        &mut self,
        class: &Arc<Class>,
        base: Option<&ScriptClass>,
        roots: &mut Roots,
    ) -> ScriptClass {
        let (module, declaration) = (class.module, &class.declaration);
        let start = self.start_of(module);
        let mut named = self.world.closure(module);
        named.extend(&self.world[module].uses);
        let files = named.iter().flat_map(|&module| &self.world.peek_module(module).files);
        let files = files.map(|&file| self.world.files.get(file).path);
        let mut dependencies: Vec<_> = files.filter(|&path| path != class.script.path).collect();
        dependencies.sort();
        dependencies.dedup();
        let mut described = ScriptClass {
            id: class.id,
            name: declaration.name.map(|(name, _)| name),
            is_global: declaration.global,
            tool: declaration.tool,
            icon: declaration.icon.as_ref().map(|icon| self.full_path(icon, start)),
            doc: declaration.name.map(|(_, span)| self.line_and_doc(span).1).unwrap_or_default(),
            native_base: class.object.class,
            ancestors: class.lineage().skip(1).map(|base| base.script).collect(),
            field_slots: self.world.engine().slots.field_kinds(class.id),
            method_slots: self.slot_table(class, base, roots),
            properties: vec![],
            methods: vec![],
            signals: vec![],
            constants: vec![],
            top_level: roots
                .add(self.world[module].init.expect("a checked module has a top level")),
            onready: None,
            dependencies,
            preloads: self.script(module).preloads.clone(),
        };
        for field in self.script(module).properties.clone() {
            let place = self.line_and_doc(field.field.written().1);
            described.properties.push(self.describe_field(
                CheckedField::clone(&field),
                place,
                roots,
            ));
        }
        let signals = 0..declaration.signals.len();
        described.signals = signals.map(|index| self.describe_signal(class, index)).collect();
        described.constants = self.describe_constants(class);
        for &def in class.definitions.values() {
            if self.is_exposed(def) {
                described.methods.extend(self.describe_method(class, def, roots));
            }
        }
        base.into_iter().for_each(|base| self.inherit(class, base, &mut described, roots));
        let onready = Vec::from_iter(self.checked_fields(class).iter().filter_map(|it| it.onready));
        if !onready.is_empty() {
            let all = self.make_function(module, "onready", start, |ck| {
                let instance = ck.bind_instance(start);
                let steps = onready
                    .into_iter()
                    .map(|def| ck.call_plain(def, vec![ck.read(instance, start)], start))
                    .collect();
                Ok((vec![instance], after(steps, Expr::nil(start))))
            });
            self.for_this_compilation(all);
            described.onready = Some(roots.add(self.hidden(all)));
        }
        described
    }

    /// Adds the members of a class's base, whose code stays in the bases' units.
    fn inherit(
        &mut self,
        class: &Arc<Class>,
        base: &ScriptClass,
        described: &mut ScriptClass,
        roots: &mut Roots,
    ) {
        let properties = base.properties.iter().cloned();
        described
            .properties
            .splice(..0, properties.map(|it| Property { level: it.level + 1, ..it }));
        let (signals, constants) = (base.signals.iter().cloned(), base.constants.iter().cloned());
        described.signals.extend(signals.map(|it| Signal { level: it.level + 1, ..it }));
        described.constants.extend(constants.map(|it| NamedConstant { level: it.level + 1, ..it }));
        for method in &base.methods {
            let is_hidden =
                class.definitions.get(&method.name).is_some_and(|&it| self.is_exposed(it));
            if is_hidden && !CHAINED_HOOKS.contains(&method.name.as_str()) {
                continue;
            }
            // An RPC is entered in a way of its own, and a subclass may make one of its base's method.
            let level = method.level + 1;
            let is_remote =
                class.declaration.rpcs.iter().any(|it| godot_name(&it.0) == method.name);
            let declaring = class.lineage().nth(level as usize).filter(|_| is_remote);
            let method = match declaring {
                Some(it) => self.describe_method(class, it.definitions[&method.name], roots),
                None => Some(method.clone()),
            };
            described.methods.extend(method.map(|method| Method { level, ..method }));
        }
    }

    /// The plain functions that the class's code may make Callables of, each with its file.
    fn named_functions(
        &mut self,
        module: ModuleId,
        described: &ScriptClass,
        roots: &mut Roots,
    ) -> Vec<(Name, Method)> {
        let Some(class) = self.class_of(module) else { return vec![] };
        let (named, makes_callables) = self.named_in_unit(roots);
        let mut defs = self.world[module].defs.clone();
        defs.retain(|def| !named.contains(def));
        defs.extend(&named);
        let mut functions = vec![];
        for def in defs {
            if self.world[def].kind != DefKind::Function || self.is_method(def) {
                continue;
            }
            let (name, span) = (godot_name(&self.world[def].name), self.world[def].span);
            // These are listed even if nothing names them, as an earlier version may have.
            let is_own = class.definitions.get(&name) == Some(&def);
            let mut own = described.methods.iter().filter(|method| is_own && method.level == 0);
            let mut method = own.find(|method| method.name == name).cloned();
            if method.is_none() && makes_callables && named.contains(&def) {
                method = self.within(module, |ck| ck.describe_method(&class, def, roots));
            }
            functions.extend(method.map(|method| (self.world.files.get(span.file).path, method)));
        }
        functions
    }

    /// The functions that the code of a unit names as values, and whether it makes any Callable.
    fn named_in_unit(&mut self, roots: &Roots) -> (Functions, bool) {
        let own = self.world.lineage(self.world.reader());
        let (mut named, mut makes_callables) = (Functions::default(), false);
        let mut held = roots.own.clone();
        let mut next = 0;
        while let Some(&def) = held.get_index(next) {
            next += 1;
            let Some(function) = self.function_body(def) else { continue };
            let mut pending = vec![&function.body];
            while let Some(expr) = pending.pop() {
                expr.for_each_child(|child| pending.push(child));
                makes_callables |= as_host(expr)
                    .is_some_and(|(op, _)| matches!(op.action, Action::Callable { .. }));
                let (ExprKind::Call(callee, _) | ExprKind::Function(callee)) = &expr.kind else {
                    continue;
                };
                let (callee, is_named) =
                    (callee.id.into(), matches!(expr.kind, ExprKind::Function(_)));
                let home = self.world.peek(callee).module;
                if home == ModuleId::LIBRARY {
                    continue;
                }
                named.extend(is_named.then(|| self.world.written_version(callee)));
                if is_named || own.contains(&home) || !self.is_shared_function(callee) {
                    held.insert(callee);
                    // A definition's guard leads to its initialiser.
                    let global = self.stands_in_for(callee).filter(|_| own.contains(&home));
                    held.extend(global.and_then(|(def, _)| Some(self.global(def)?.initialiser)));
                }
            }
        }
        (named, makes_callables)
    }

    /// The line of a definition, and the `;;;` comment above it.
    fn line_and_doc(&self, span: Span) -> (u32, String) {
        let file = self.world.files.get(span.file);
        let line = file.line(span.start);
        let start = file.line_starts()[line as usize - 1];
        (line, turmeric_syntax::doc_comment(&file.text, Span { start, ..span }).unwrap_or_default())
    }

    fn slot_table(
        &mut self,
        class: &Arc<Class>,
        base: Option<&ScriptClass>,
        roots: &mut Roots,
    ) -> Vec<Option<usize>> {
        let asked = class.lineage().any(|level| self.script(level.module).asks_for_instance);
        let mut table = base.map(|base| base.method_slots.clone()).unwrap_or_default();
        for def in self.script(class.module).methods.clone() {
            let announces =
                asked && self.calls_functions(def) || self.reaches(def, ASKS_FOR_INSTANCE);
            for (slot, version) in self.slots_of(class, def) {
                let awaited =
                    if announces { self.announcing(class.module, version) } else { version };
                let called = match self.is_task(def) {
                    true => self.detached(class.module, version, awaited),
                    false => awaited,
                };
                let slot = slot as usize;
                table.resize(table.len().max(slot + 2), None);
                table[slot..slot + 2]
                    .copy_from_slice(&[called, awaited].map(|it| Some(roots.add(it))));
            }
        }
        table.resize(self.world.engine().slots.method_count(class.id), None);
        table
    }

    /// Whether a method may reach a script's plain function, which might ask for its instance.
    fn calls_functions(&mut self, method: DefId) -> bool {
        let Some(function) = self.function_body(method) else { return false };
        self.contains(&function.body, &mut vec![], |expr| {
            let (ExprKind::Call(callee, _) | ExprKind::Function(callee)) = &expr.kind else {
                return false;
            };
            let called = self.world.peek(callee.id.into());
            called.module != ModuleId::LIBRARY && called.kind != DefKind::Made
        })
    }

    /// A method that first makes its instance the current one.
    fn announcing(&mut self, module: ModuleId, method: DefId) -> DefId {
        self.forwarding(module, method, |ck, values, _, span| {
            let instance = values[0].clone();
            let call = ck.call_plain(method, values, span);
            ck.on_behalf_of(instance, call)
        })
    }

    /// A method that starts `body` as a task, and gives a result that no caller looks at.
    fn detached(&mut self, module: ModuleId, method: DefId, body: DefId) -> DefId {
        self.forwarding(module, method, |ck, values, result, span| {
            let start =
                ck.start_task(Callee { id: body.into(), type_args: vec![] }, values, result, span)?;
            let result = if result == Ty::NEVER { Ty::NIL } else { result };
            Ok(after(vec![start], crate::host::zero_bits(result, span)))
        })
    }

    fn describe_signal(&mut self, class: &Class, index: usize) -> Signal {
        let signal = self.class_signal(class, index);
        let params = signal
            .params
            .iter()
            .map(|&(name, ty)| Parameter { name: godot_name(&name), ty: self.crossing_type(ty) })
            .collect();
        let (line, doc) = self.line_and_doc(signal.span);
        Signal {
            name: godot_name(&signal.written),
            written: signal.written,
            params,
            level: 0,
            line,
            doc,
        }
    }

    fn describe_constants(&mut self, class: &Class) -> Vec<NamedConstant> {
        let mut constants = vec![];
        for def in self.world[class.module].defs.clone() {
            let (name, span) = (godot_name(&self.world[def].name), self.world[def].span);
            let is_public = class.definitions.get(&name) == Some(&def);
            let value = match self.world[def].kind {
                DefKind::Constant(value) if is_public => Some(Constant::Int(value)),
                DefKind::Enum => {
                    let entry = |(name, value): (turmeric_syntax::Name, i64)| {
                        [
                            Constant::Text(VariantType::String, godot_name(&name).to_string()),
                            Constant::Int(value),
                        ]
                    };
                    let entries = self.enum_members(def).into_iter().flat_map(entry).collect();
                    Some(Constant::Collection(
                        EngineType::Builtin(VariantType::Dictionary),
                        entries,
                    ))
                }
                DefKind::Global if is_public => {
                    let global = self
                        .global(def)
                        .filter(|global| !global.mutable && !self.is_opaque(global.ty));
                    let function = global.and_then(|global| self.function_body(global.initialiser));
                    function.and_then(|function| self.constant_value(&function.body))
                }
                _ => None,
            };
            constants.extend(value.map(|value| {
                let (line, doc) = self.line_and_doc(span);
                NamedConstant { name, value, level: 0, line, doc }
            }));
        }
        constants
    }
}
