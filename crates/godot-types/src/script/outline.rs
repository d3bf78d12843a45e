//! What a tool may learn of checked scripts, as plain data. Nothing here changes what a script means,
//! and no module comes to depend on what is read through it.

use std::sync::Arc;

use easy_ext::ext;
use turmeric_compiler::checker::Checker;
use turmeric_compiler::world::{DefId, DefKind, ModuleId, Namespace};
use turmeric_compiler::{Symbol, SymbolKind};
use turmeric_engine_api::{Api, Constant, EngineType, ObjectType, api};
use turmeric_ir::{Expr, ExprKind, Function, Ty, TyKind};
use turmeric_syntax::{Name, Span};

use super::declaration::Section;
use super::{Class, Member};
use crate::host::godot_name;
use crate::members::{Native, native_member};
use crate::prelude::*;
use crate::symbols::{native_symbol, native_symbols};
use crate::types::EngineKind;

/// What one script declares itself.
#[derive(Clone, Debug)]
pub struct ClassOutline {
    /// The native class beneath it, and the path of the script that it extends.
    pub native: Name,
    pub base: Option<Name>,
    pub members: Vec<MemberOutline>,
    /// It has errors, which may hide members.
    pub is_partial: bool,
}

#[derive(Clone, Debug)]
pub struct MemberOutline {
    /// In Godot's spelling.
    pub name: Name,
    pub kind: SymbolKind,
    /// Its type, or what it gives.
    pub ty: EngineType,
    /// Those of a method or a signal.
    pub params: Vec<(Name, EngineType)>,
    pub required: usize,
    pub is_variadic: bool,
    pub is_exported: bool,
    pub is_static: bool,
    /// Where a Turmeric script declares it, and the whole declaration.
    pub place: Option<(Span, Span)>,
}

impl MemberOutline {
    pub fn new(name: &str, kind: SymbolKind, ty: EngineType) -> Self {
        let (name, params, place) = (name.into(), vec![], None);
        let (is_variadic, is_exported, is_static) = Default::default();
        Self { name, kind, ty, params, required: 0, is_variadic, is_exported, is_static, place }
    }

    /// With parameters that must all be given.
    pub fn taking(self, params: Vec<(Name, EngineType)>) -> Self {
        Self { required: params.len(), params, ..self }
    }

    /// A member of an engine class or of a builtin type, as a call by name finds it.
    pub fn native(class: &'static api::Class, name: &str) -> Option<Self> {
        let params = |list: &[api::Param]| list.iter().map(|it| (it.name.into(), it.ty)).collect();
        Some(match native_member(class, name)? {
            (Native::Method(first), _) => {
                let method = first.revised.as_deref().unwrap_or(first);
                let outline = Self::new(name, SymbolKind::Method, method.result);
                let (required, is_variadic) = (method.required(), method.is_vararg);
                Self { required, is_variadic, ..outline.taking(params(&method.params)) }
            }
            (Native::Property(property), owner) => {
                let getter = property.getter.and_then(|getter| owner.method(getter));
                let ty = getter.map_or(property.ty, |getter| getter.result);
                Self { is_exported: true, ..Self::new(name, SymbolKind::Field, ty) }
            }
            (Native::Signal(list), _) => {
                Self::new(name, SymbolKind::Signal, EngineType::Variant).taking(params(list))
            }
            (Native::Constant(_), _) => Self::new(name, SymbolKind::Constant, EngineType::Variant),
        })
    }
}

/// A member of an engine class or of a builtin type, as an editor shows it.
pub fn engine_symbol(class: &'static api::Class, name: &str) -> Option<Symbol> {
    native_member(class, name).map(|(member, owner)| native_symbol(name, member, owner))
}

/// All of them, but for hooks.
pub fn engine_symbols(class: &'static api::Class) -> Vec<Symbol> {
    native_symbols(class, |_| true)
}

/// A field of a script or of one of its bases.
pub struct FieldOutline {
    /// In Godot's spelling.
    pub name: Name,
    pub span: Span,
    pub module: ModuleId,
    /// The slot in its `State` expressions.
    pub slot: u32,
    pub is_exported: bool,
    pub is_onready: bool,
    /// Assigns it its first value.
    pub initialiser: Option<Arc<Function>>,
}

/// One of a script's enums or of the engine's.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct EnumOutline {
    pub name: String,
    /// The path of its file, or the name of its class.
    pub home: Name,
    pub members: Vec<(Name, i64)>,
}

impl EnumOutline {
    /// An enum of the engine's, by the name that the API description gives it: `Node.ProcessMode`.
    pub fn native(api: &Api, name: &str) -> Option<Self> {
        let global = api.globals().enumeration(name).map(|found| (name, found));
        let (name, found) = global.or_else(|| {
            let (class, name) = name.split_once('.')?;
            Some((name, api.class(class)?.enumeration(name)?))
        })?;
        Self::of(name, found)
    }

    /// Flags are left out, since any number may be a sum of them.
    fn of(name: &str, found: &api::Enum) -> Option<Self> {
        let members = found.members.iter().map(|&(name, value)| (name.into(), value));
        let (name, home) = (name.replace('.', "/"), found.class.name.into());
        (!found.is_bitfield).then(|| Self { name, home, members: members.collect() })
    }
}

#[ext(Outlines)]
pub impl Checker<'_> {
    fn engine_api(&self) -> &'static Api {
        self.api()
    }

    /// The type that a value has on its way to the engine.
    fn engine_type_of(&mut self, ty: Ty) -> EngineType {
        if ty == Ty::ERROR || self.types.is_open(ty) {
            EngineType::Variant
        } else {
            self.crossing_type(ty)
        }
    }

    /// Whether a type is an `Option` of an object.
    fn is_optional_object(&mut self, ty: Ty) -> bool {
        self.option_payload(ty).is_some_and(|payload| self.as_object(payload).is_some())
    }

    /// The objects that run a module, unless it is a file of bare functions.
    fn objects_of(&mut self, module: ModuleId) -> Option<ObjectType> {
        self.script(module).declaration.as_ref()?;
        Some(self.class_of(module)?.object)
    }

    /// Whether an expression is the instance that its function runs for.
    fn is_own_instance(&self, function: &Function, expr: &Expr) -> bool {
        match &expr.kind {
            ExprKind::Local(local) if function.params.first() == Some(local) => {
                self.named_kind(expr.ty) == Some(EngineKind::Instance)
            }
            ExprKind::Perform { effect, .. } => {
                self.world.engine().instance_effect == Some(*effect)
            }
            _ => false,
        }
    }

    /// The path of the resource that an expression always is.
    fn preloaded_path(&mut self, expr: &Expr) -> Option<Name> {
        self.as_object(expr.ty)?;
        if let Constant::Resource(path) = self.constant_value(expr)? { Some(path) } else { None }
    }

    /// The method that is called through its slot at a place in a module.
    fn method_called_at(&mut self, module: ModuleId, span: Span) -> Option<DefId> {
        self.script(module).joined_calls.get(&span)?.last().copied()
    }

    fn is_overriding(&mut self, def: DefId) -> bool {
        let class = self.class_of(self.world.peek(def).module);
        class.is_some_and(|class| self.overridden(&class, def).is_some())
    }

    /// The module of the script at a path, which is read if it has not been.
    fn script_module(&mut self, path: &str) -> Option<ModuleId> {
        self.module_at(path, None).ok()
    }

    fn class_outline(&mut self, module: ModuleId) -> Option<ClassOutline> {
        let class = self.class_of(module)?;
        let members = self.within(module, |ck| {
            let values = class.fields.keys().chain(class.signals.keys()).map(|name| (*name, false));
            let names = values.chain(class.definitions.keys().map(|name| (*name, true)));
            let member = |(name, called)| {
                let member = ck.class_member(&class, name, called, Span::default()).ok()??;
                Some(ck.member_outline(name, &member))
            };
            names.filter_map(member).collect()
        });
        Some(ClassOutline {
            native: class.object.class,
            base: class.base.as_ref().map(|base| base.script.path),
            members,
            is_partial: class.broken || self.world.has_errors(module),
        })
    }

    fn field_outlines(&mut self, module: ModuleId) -> Vec<FieldOutline> {
        let mut fields = vec![];
        for level in self.class_of(module).iter().flat_map(Class::lineage) {
            for (index, declared) in level.declaration.fields.iter().enumerate() {
                let Ok(field) = self.script_field(level, index, declared.span) else { continue };
                let mut checked = self.script(level.module).properties.iter().skip(index).take(1);
                let initialiser = match checked.find(|it| Arc::ptr_eq(&it.field, &field)) {
                    Some(checked) => checked.onready.or(checked.initialiser),
                    // An editor's question has had only one function checked.
                    None => (level.module == module && declared.default.is_some()).then(|| {
                        self.make_function(module, declared.name, declared.span, |ck| {
                            let instance = ck.bind_instance(declared.span);
                            let place =
                                field.storage(ck.read(instance, declared.span), declared.span);
                            let value = ck.first_value(&field, true);
                            Ok((vec![instance], Expr::assign(place, value, declared.span)))
                        })
                    }),
                };
                fields.push(FieldOutline {
                    name: godot_name(&declared.name),
                    span: declared.span,
                    module: level.module,
                    slot: field.slot,
                    is_exported: declared.section == Section::Exports,
                    is_onready: declared.section == Section::Onready,
                    initialiser: initialiser.and_then(|def| self.world.peek(def).body.clone()),
                });
            }
        }
        fields
    }

    /// The enum that a name means in a module, as a type or as one of its members.
    fn enum_named(&mut self, module: ModuleId, name: Name, kind: Namespace) -> Option<EnumOutline> {
        self.as_seen_from(module, |ck| {
            let own = ck.lookup(kind, name).or_else(|| {
                let (class, rest) = ck.published_prefix(name)?;
                ck.exported(class, kind, rest)
            });
            match own.map(|def| (def, ck.world.peek(def))) {
                Some((def, found)) if found.kind == DefKind::Enum => Some(ck.enum_outline(def)),
                Some((_, found)) if matches!(found.kind, DefKind::Constant(_)) => {
                    Some(ck.enum_outline(found.parent?))
                }
                Some(_) => None,
                None if kind == Namespace::Type => {
                    EnumOutline::of(name.rsplit('/').next()?, ck.engine_enum(name)?)
                }
                None => {
                    let (first, last) = (name.split('/').next()?, name.rsplit('/').next()?);
                    let own = ck.own_native().filter(|_| first == last);
                    let classes = ck.api().class(first).or(own).into_iter();
                    let classes = classes.flat_map(api::Class::lineage).chain([ck.api().globals()]);
                    let mut enums = classes.flat_map(|class| &class.members().enums);
                    let (name, found) =
                        enums.find(|(_, it)| it.members.iter().any(|(name, _)| *name == last))?;
                    EnumOutline::of(name, found)
                }
            }
        })
    }
}

#[ext(ScriptOutlineExt)]
impl Checker<'_> {
    /// The module of the global class or the autoload that a qualified name starts with, and the rest.
    fn published_prefix(&mut self, name: Name) -> Option<(ModuleId, Name)> {
        let (owner, rest) = name.split_once('/')?;
        let path = (self.project_script(owner.into()))
            .or_else(|| self.project().autoload(owner)?.script)?;
        let is_own = self.world.peek_module(self.body.module).path == path;
        let published = || self.world.published.get(&Name::from(&path)).copied();
        Some((if is_own { self.body.module } else { published()? }, rest.into()))
    }

    fn enum_outline(&self, def: DefId) -> EnumOutline {
        let found = self.world.peek(def);
        let home = self.world.peek_module(found.module).path;
        EnumOutline { name: found.name.to_string(), home, members: self.enum_members(def) }
    }

    fn member_outline(&mut self, name: Name, member: &Member) -> MemberOutline {
        let (outline, place) = match member {
            Member::Field(field) => {
                let outline =
                    MemberOutline::new(&name, SymbolKind::Field, self.engine_type_of(field.ty));
                let is_exported = field.declared().section == Section::Exports;
                (MemberOutline { is_exported, ..outline }, (field.written().1, field.written().1))
            }
            Member::Signal(signal) => {
                let params =
                    signal.params.iter().map(|&(name, ty)| (name, self.engine_type_of(ty)));
                let outline = MemberOutline::new(&name, SymbolKind::Signal, EngineType::Variant);
                (outline.taking(params.collect()), (signal.span, signal.span))
            }
            Member::Method(_, def) | Member::Static(_, def) => {
                let other = MemberOutline::new(&name, SymbolKind::Constant, EngineType::Variant);
                let outline = self.method_outline(name, *def).unwrap_or(other);
                let (is_static, def) =
                    (matches!(member, Member::Static(..)), self.world.peek(*def));
                (MemberOutline { is_static, ..outline }, (def.span, def.form.span))
            }
        };
        MemberOutline { place: Some(place), ..outline }
    }

    fn method_outline(&mut self, name: Name, def: DefId) -> Option<MemberOutline> {
        let (module, kind) = (self.world.peek(def).module, self.world.peek(def).kind);
        let signature = (kind == DefKind::Function).then(|| self.signature(def))??;
        // A parameter that only came out as an `int` takes any value from the engine.
        let guessed = self.script(module).guessed_ints.get(&def).cloned().unwrap_or_default();
        let params = signature.fixed().iter().enumerate().map(|(index, param)| {
            let is_any = guessed.contains(&index) || *self.types.kind(param.ty) == TyKind::Nil;
            (param.name, if is_any { EngineType::Variant } else { self.engine_type_of(param.ty) })
        });
        let params = params.collect();
        let result = if self.is_task(def) {
            EngineType::Variant
        } else {
            self.engine_type_of(signature.result)
        };
        let outline = MemberOutline::new(&name, SymbolKind::Method, result).taking(params);
        Some(MemberOutline {
            required: signature.required(),
            is_variadic: signature.rest.is_some(),
            ..outline
        })
    }
}
