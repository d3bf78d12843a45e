//! The types that cross between scripts and the engine, and the registers that each takes.

use turmeric_bytecode::Kind;

use crate::Name;

macro_rules! variant_types {
    ($($variant:ident = $name:literal,)*) => {
        /// Godot's `Variant.Type`. `as u32` gives the engine's number.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
        #[repr(u8)]
        pub enum VariantType {
            $($variant,)*
        }

        impl VariantType {
            /// Every type, at its number.
            pub const ALL: &[Self] = &[$(Self::$variant,)*];

            /// The name as Godot spells it.
            pub fn name(self) -> &'static str {
                match self {
                    $(Self::$variant => $name,)*
                }
            }

            pub fn from_name(name: &str) -> Option<Self> {
                match name {
                    $($name => Some(Self::$variant),)*
                    _ => None,
                }
            }
        }
    };
}

variant_types! {
    Nil = "Nil",
    Bool = "bool",
    Int = "int",
    Float = "float",
    String = "String",
    Vector2 = "Vector2",
    Vector2i = "Vector2i",
    Rect2 = "Rect2",
    Rect2i = "Rect2i",
    Vector3 = "Vector3",
    Vector3i = "Vector3i",
    Transform2D = "Transform2D",
    Vector4 = "Vector4",
    Vector4i = "Vector4i",
    Plane = "Plane",
    Quaternion = "Quaternion",
    Aabb = "AABB",
    Basis = "Basis",
    Transform3D = "Transform3D",
    Projection = "Projection",
    Color = "Color",
    StringName = "StringName",
    NodePath = "NodePath",
    Rid = "RID",
    Object = "Object",
    Callable = "Callable",
    Signal = "Signal",
    Dictionary = "Dictionary",
    Array = "Array",
    PackedByteArray = "PackedByteArray",
    PackedInt32Array = "PackedInt32Array",
    PackedInt64Array = "PackedInt64Array",
    PackedFloat32Array = "PackedFloat32Array",
    PackedFloat64Array = "PackedFloat64Array",
    PackedStringArray = "PackedStringArray",
    PackedVector2Array = "PackedVector2Array",
    PackedVector3Array = "PackedVector3Array",
    PackedColorArray = "PackedColorArray",
    PackedVector4Array = "PackedVector4Array",
}

impl VariantType {
    /// The registers of a value of this type.
    ///
    /// - `bool` is 0 or 1, and a `RID` is its id.
    /// - A `String` is a Turmeric string.
    /// - Vectors, colours, rectangles and transforms take one register for each component, in the
    ///   engine's memory order, so a `Basis` goes row by row. An `i32` is sign-extended.
    /// - An object is its instance id (0 for null), then a reference that keeps it alive if it is
    ///   a `RefCounted` and is null otherwise.
    /// - Anything else is a reference to a box of the host's. Copies share the box, so arrays,
    ///   packed ones too, are shared as in GDScript. A null box reads as the type's empty value.
    pub fn kinds(self) -> &'static [Kind] {
        const FLOATS: &[Kind] = &[Kind::F32; 16];
        const INTS: &[Kind] = &[Kind::Int; 4];
        match self {
            Self::Nil => &[],
            Self::Bool | Self::Int | Self::Rid => &[Kind::Int],
            Self::Float => &[Kind::F64],
            Self::Vector2i => &INTS[..2],
            Self::Vector3i => &INTS[..3],
            Self::Vector4i | Self::Rect2i => INTS,
            Self::Vector2 => &FLOATS[..2],
            Self::Vector3 => &FLOATS[..3],
            Self::Vector4 | Self::Rect2 | Self::Plane | Self::Quaternion | Self::Color => {
                &FLOATS[..4]
            }
            Self::Transform2D | Self::Aabb => &FLOATS[..6],
            Self::Basis => &FLOATS[..9],
            Self::Transform3D => &FLOATS[..12],
            Self::Projection => FLOATS,
            Self::Object => &[Kind::Int, Kind::Ref],
            _ => &[Kind::Ref],
        }
    }

    /// Whether this is a vector, colour, rectangle or transform: a struct of 32-bit components.
    pub fn is_flat(self) -> bool {
        (Self::Vector2..=Self::Color).contains(&self)
    }

    /// The type that scripts see of a packed array's elements.
    pub fn packed_element(self) -> Option<Self> {
        Some(match self {
            Self::PackedByteArray | Self::PackedInt32Array | Self::PackedInt64Array => Self::Int,
            Self::PackedFloat32Array | Self::PackedFloat64Array => Self::Float,
            Self::PackedStringArray => Self::String,
            Self::PackedVector2Array => Self::Vector2,
            Self::PackedVector3Array => Self::Vector3,
            Self::PackedVector4Array => Self::Vector4,
            Self::PackedColorArray => Self::Color,
            _ => return None,
        })
    }
}

/// A Turmeric class and its layout of slots. A reload keeps it unless the class's bases change.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct ScriptId(pub u32);

/// A script class in any language.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct ScriptRef {
    /// Where to load it from. A private copy is found by `id` alone.
    pub path: Name,
    pub global_name: Option<Name>,
    /// Absent for a script in another language.
    pub id: Option<ScriptId>,
}

/// Objects of a native class or its subclasses that, if `script` is given, run that script or a
/// subclass.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct ObjectType {
    pub class: Name,
    pub script: Option<ScriptRef>,
}

impl ObjectType {
    pub fn native(class: &str) -> Self {
        Self { class: class.into(), script: None }
    }

    /// The name that Godot knows the type by: the global class, or else the native one.
    pub fn name(&self) -> Name {
        self.script.and_then(|script| script.global_name).unwrap_or(self.class)
    }
}

/// What a typed container holds. Godot does not type containers inside containers.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Element {
    Variant,
    Builtin(VariantType),
    Object(ObjectType),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum EngineType {
    /// No registers. As a Variant it is null.
    Void,
    /// Three registers: the [`VariantType`]'s number, plain bits, a reference. All zero is null.
    /// The compiler reads only the first.
    Variant,
    /// A `Variant` that may be a parcel: an object that carries a Turmeric value from one Turmeric
    /// function to another. A conversion to any other type gives the value's plain data.
    Parcel,
    /// Never `Nil` or `Object`. `Array` and `Dictionary` here are the untyped ones.
    Builtin(VariantType),
    Object(ObjectType),
    TypedArray(Element),
    TypedDictionary(Element, Element),

    // The rest are values of the runtime. Only the actions that say so take or give them.
    /// A reference to the state of a script instance.
    Instance,
    /// A reference to a closure.
    Closure,
    /// A reference to a future of a `Variant`.
    Future,
    /// Turmeric's `any`: type tag, plain bits, reference.
    Any,
}

impl EngineType {
    pub const BOOL: Self = Self::Builtin(VariantType::Bool);
    pub const INT: Self = Self::Builtin(VariantType::Int);
    pub const FLOAT: Self = Self::Builtin(VariantType::Float);
    pub const STRING: Self = Self::Builtin(VariantType::String);
    pub const STRING_NAME: Self = Self::Builtin(VariantType::StringName);

    pub fn object(class: &str) -> Self {
        Self::Object(ObjectType::native(class))
    }

    pub fn kinds(&self) -> &'static [Kind] {
        match self {
            Self::Variant | Self::Parcel | Self::Any => &[Kind::Int, Kind::Int, Kind::Ref],
            Self::Instance | Self::Closure | Self::Future => &[Kind::Ref],
            _ => self.variant_type().kinds(),
        }
    }

    /// The type of the Variant that holds such a value, or `Nil` if there is no one such type.
    pub fn variant_type(&self) -> VariantType {
        match self {
            Self::Builtin(builtin) => *builtin,
            Self::Object(_) => VariantType::Object,
            Self::TypedArray(_) => VariantType::Array,
            Self::TypedDictionary(..) => VariantType::Dictionary,
            _ => VariantType::Nil,
        }
    }

    /// The types of the keys and the elements of a typed container. An array gives its element's
    /// twice.
    pub fn typed_elements(&self) -> Option<[Element; 2]> {
        match *self {
            Self::TypedArray(element) => Some([element; 2]),
            Self::TypedDictionary(key, value) => Some([key, value]),
            _ => None,
        }
    }

    /// The same for a typed container or a packed array.
    pub fn elements(&self) -> Option<[Element; 2]> {
        let packed = || Some([Element::Builtin(self.variant_type().packed_element()?); 2]);
        self.typed_elements().or_else(packed)
    }

    /// What a container of this type is typed as.
    pub fn as_element(&self) -> Element {
        match (self, self.variant_type()) {
            (Self::Object(object), _) => Element::Object(*object),
            (_, VariantType::Nil) => Element::Variant,
            (_, builtin) => Element::Builtin(builtin),
        }
    }
}

impl From<Element> for EngineType {
    fn from(element: Element) -> Self {
        match element {
            Element::Variant => Self::Variant,
            Element::Builtin(builtin) => Self::Builtin(builtin),
            Element::Object(object) => Self::Object(object),
        }
    }
}

/// Writes the type as a script would.
impl std::fmt::Display for EngineType {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match *self {
            Self::Void => out.write_str("nil"),
            Self::Variant | Self::Parcel => out.write_str("Variant"),
            Self::Builtin(builtin) => out.write_str(builtin.name()),
            Self::Object(ObjectType { script: Some(script), .. }) => {
                out.write_str(&script.global_name.unwrap_or(script.path))
            }
            Self::Object(object) => out.write_str(&object.class),
            Self::TypedArray(element) => write!(out, "(Array {})", Self::from(element)),
            Self::TypedDictionary(key, value) => {
                write!(out, "(Dictionary {} {})", Self::from(key), Self::from(value))
            }
            Self::Instance => out.write_str("script instance"),
            Self::Closure => out.write_str("fn"),
            Self::Future => out.write_str("(Future Variant)"),
            Self::Any => out.write_str("any"),
        }
    }
}
