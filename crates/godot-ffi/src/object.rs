//! Engine objects by bare pointer and by instance id.

use std::ffi::c_void;
use std::ptr::{self, NonNull};
use std::sync::LazyLock;

use godot::classes::ClassDb;
use godot::classes::class_db::ApiType;
use godot::obj::Singleton;
use godot::prelude::{Base, GString, Gd, GodotClass, StringName, Variant};
use godot::sys;
use turmeric_engine_api::VariantType;

use crate::binds::MethodBind;
use crate::core_functions::functions;
pub use crate::known::{FREED_ID, is_counted};
use crate::{interface, known, names, variant};

/// An object that is alive. Use it before anything runs that could free it, and do not keep it.
#[derive(Clone, Copy, PartialEq, Eq)]
#[repr(transparent)]
pub struct Live(NonNull<sys::__GdextObject>);

impl Live {
    /// # Safety
    /// The pointer must be null or point to an object.
    #[inline(always)]
    pub unsafe fn from_pointer(pointer: sys::GDExtensionObjectPtr) -> Option<Self> {
        NonNull::new(pointer).map(Self)
    }

    pub fn of<T: GodotClass>(object: &Gd<T>) -> Self {
        Self(NonNull::new(object.obj_sys()).expect("a `Gd` is never null"))
    }

    /// The object that is being made around a Rust value. It has no reference yet for a `Gd` to count.
    pub fn of_base<T: GodotClass>(base: &Base<T>) -> Self {
        Self(NonNull::new(base.obj_sys()).expect("a base is never null"))
    }

    #[inline(always)]
    pub fn find(id: u64) -> Option<Self> {
        // SAFETY: it gives null for 0 and for the id of a freed object.
        unsafe { Self::from_pointer(known::find(id)) }
    }

    /// The object that a Variant holds, unless it holds none or a freed one.
    #[inline(always)]
    pub fn in_variant(value: &Variant) -> Option<Self> {
        if !variant::has_type(value, VariantType::Object) {
            return None;
        }
        match variant::word(value) {
            // SAFETY: the pointer follows the id, and the Variant keeps a counted object alive.
            id if is_counted(id) => unsafe {
                Self::from_pointer(
                    variant::inline_pointer(value)
                        .cast::<u64>()
                        .add(1)
                        .cast::<sys::GDExtensionObjectPtr>()
                        .read(),
                )
            },
            id => Self::find(id),
        }
    }

    /// The engine reports a singleton that does not exist.
    pub fn singleton(name: &StringName) -> Option<Self> {
        // SAFETY: the result is a singleton or null.
        unsafe { Self::from_pointer((interface().global_get_singleton)(names::pointer(name))) }
    }

    #[inline(always)]
    pub fn pointer(self) -> sys::GDExtensionObjectPtr {
        self.0.as_ptr()
    }

    #[inline(always)]
    pub fn id(self) -> u64 {
        // SAFETY: the object is alive.
        unsafe { (interface().object_get_instance_id)(self.pointer()) }
    }

    /// Null for a `RefCounted` whose last reference has gone, and which is being freed.
    #[inline]
    pub fn to_variant(self) -> Variant {
        self.held(self.id()).into_variant()
    }

    /// The same, given its id.
    #[inline(always)]
    pub fn held(self, id: u64) -> variant::Held<'static> {
        if !is_counted(id) {
            let data = [id, self.pointer().expose_provenance() as u64];
            // SAFETY: such a Variant is an id and a pointer, and owns nothing.
            return unsafe { variant::Held::plain(VariantType::Object, data) };
        }
        // SAFETY: a pointer call takes an object as a pointer to its pointer.
        variant::Held::new(unsafe {
            variant::from_value(VariantType::Object, ptr::from_ref(&self).cast())
        })
    }

    pub fn class_name(self) -> StringName {
        let mut name = StringName::default();
        // SAFETY: the object is alive, and an empty name needs no destructor before it is replaced.
        unsafe {
            (interface().object_get_class_name)(
                self.pointer(),
                ptr::null_mut(),
                ptr::from_mut(&mut name).cast(),
            );
        }
        name
    }

    /// Unlike [`Self::class_name`], this sees the classes that the engine does not expose.
    pub fn is_class(self, class: &str) -> bool {
        let (class, mut answer) = (GString::from(class), 0u8);
        // SAFETY: the method takes a `String` and gives a `bool`.
        unsafe {
            functions().is_class.call_exact(
                self.pointer(),
                &ptr::from_ref(&class).cast(),
                ptr::from_mut(&mut answer).cast(),
            )
        };
        answer != 0
    }

    pub fn is_node(self) -> bool {
        static NODE: LazyLock<ClassTest> = LazyLock::new(|| ClassTest::new("Node"));
        NODE.passes(self)
    }

    /// Whether this is a node that has another among its descendants.
    pub fn is_ancestor_of(self, other: Self) -> bool {
        let (method, mut answer) = (&functions().is_ancestor_of, 0u8);
        if self.is_node() && other.is_node() {
            // SAFETY: the method is a node's, takes one and gives a `bool`.
            unsafe {
                method.call_exact(
                    self.pointer(),
                    &ptr::from_ref(&other).cast(),
                    (&raw mut answer).cast(),
                )
            };
        }
        answer != 0
    }

    /// The path of a resource, even of one that is being deleted. `None` for any other object.
    pub fn resource_path(self) -> Option<String> {
        (is_counted(self.id()) && self.is_class("Resource")).then(|| {
            let mut path = GString::new();
            // SAFETY: this is a resource, and the method takes nothing and gives a string.
            unsafe {
                functions().resource_path.call_exact(
                    self.pointer(),
                    std::ptr::null(),
                    (&raw mut path).cast(),
                )
            };
            path.to_string()
        })
    }

    /// Gives the object a script, or removes its script if the value is null.
    pub fn set_script(self, script: &Variant) {
        let arguments = &ptr::from_ref(script).cast();
        // SAFETY: the method takes one Variant and gives nothing.
        unsafe { functions().set_script.call_exact(self.pointer(), arguments, ptr::null_mut()) };
    }

    /// Counts a reference, unless the object is no `RefCounted` or is already being freed.
    #[inline]
    pub fn hold(self) -> Option<Counted> {
        Identified::new(self).hold()
    }

    /// Its script in any language, or null. A placeholder's counts.
    pub fn script(self) -> variant::Held<'static> {
        self.with_script(|script| variant::Held::new(script.take()))
    }

    #[inline(always)]
    pub fn has_script(self) -> bool {
        self.with_script(|script| variant::has_type(script, VariantType::Object))
    }

    #[inline(always)]
    fn with_script<T>(self, read: impl FnOnce(&mut variant::Held) -> T) -> T {
        let mut script = variant::Held::nil();
        // SAFETY: the method takes nothing and gives a Variant.
        unsafe {
            functions().get_script.call_exact(
                self.pointer(),
                ptr::null(),
                ptr::from_mut(script.room()).cast(),
            )
        };
        read(&mut script)
    }

    #[inline]
    pub fn has_script_method(self, name: &StringName) -> bool {
        // SAFETY: the object is alive.
        unsafe { (interface().object_has_script_method)(self.pointer(), names::pointer(name)) != 0 }
    }
}

/// An object with its id, which spares asking the engine. Keep it only in what the object frees first.
#[derive(Clone, Copy)]
pub struct Identified {
    object: Live,
    id: u64,
}

// SAFETY: any thread may ask an object for its id and count references to it.
unsafe impl Send for Identified {}
// SAFETY: as above.
unsafe impl Sync for Identified {}

impl Identified {
    #[inline]
    pub fn new(object: Live) -> Self {
        Self { object, id: object.id() }
    }

    #[inline(always)]
    pub fn object(self) -> Live {
        self.object
    }

    #[inline(always)]
    pub fn id(self) -> u64 {
        self.id
    }

    /// As [`Live::hold`].
    #[inline(always)]
    pub fn hold(self) -> Option<Counted> {
        // SAFETY: the id says that the object is a `RefCounted`.
        (is_counted(self.id) && unsafe { Counted::count(&functions().reference, self.object) })
            .then(|| Counted(self.object))
    }
}

/// How many frames the engine has processed.
pub fn process_frames() -> u64 {
    let ((method, engine), mut count) = (&functions().process_frames, 0u64);
    // SAFETY: the method is this singleton's, takes nothing and gives an integer.
    unsafe { method.call_exact(engine.0, ptr::null(), (&raw mut count).cast()) };
    count
}

/// A new object of a native class, or null after an error that the engine has reported.
pub fn instantiate(class: &StringName) -> Variant {
    let ((method, classes), mut made) = (&functions().instantiate, variant::nil());
    // SAFETY: the method is this singleton's, takes a name and gives a Variant.
    unsafe { method.call_exact(classes.0, &ptr::from_ref(class).cast(), (&raw mut made).cast()) };
    made
}

/// A Variant for an object that is no more.
pub fn freed_variant(id: u64) -> Variant {
    // SAFETY: without the top bit the id asks for no counting, and the engine allows a null pointer.
    unsafe {
        variant::assemble(VariantType::Object, [if is_counted(id) { FREED_ID } else { id }, 0])
    }
}

/// One counted reference to a `RefCounted`.
pub struct Counted(Live);

impl Counted {
    pub(crate) fn object(&self) -> Live {
        self.0
    }

    /// # Safety
    /// The object must be a `RefCounted`.
    #[inline]
    unsafe fn count(method: &MethodBind, object: Live) -> bool {
        let mut answer = 0u8;
        // SAFETY: both methods take nothing and give a `bool`.
        unsafe {
            method.call_exact(object.pointer(), ptr::null(), ptr::from_mut(&mut answer).cast())
        };
        answer != 0
    }
}

impl Drop for Counted {
    #[inline]
    fn drop(&mut self) {
        // SAFETY: we hold a reference, and the engine says whether it was the last.
        unsafe {
            if Self::count(&functions().unreference, self.0) {
                (interface().object_destroy)(self.0.pointer());
            }
        }
    }
}

/// A test of whether objects are of a native class or its subclasses.
#[derive(Default)]
pub struct ClassTest(Test);

#[derive(Default)]
enum Test {
    #[default]
    Any,
    Tag(*mut c_void),
    /// An extension's class shares the tag of its base, and a class that is absent has none.
    Name(String),
}

// SAFETY: the engine only compares a tag.
unsafe impl Send for ClassTest {}
// SAFETY: as above.
unsafe impl Sync for ClassTest {}

impl ClassTest {
    pub fn new(class: &str) -> Self {
        let (name, classes) = (StringName::from(class), ClassDb::singleton());
        Self(if class == "Object" {
            Test::Any
        } else if classes.class_exists(&name)
            && [ApiType::CORE, ApiType::EDITOR].contains(&classes.class_get_api_type(&name))
        {
            // SAFETY: the class exists.
            Test::Tag(unsafe { (interface().classdb_get_class_tag)(names::pointer(&name)) })
        } else {
            Test::Name(class.to_owned())
        })
    }

    #[inline]
    pub fn passes(&self, object: Live) -> bool {
        match &self.0 {
            Test::Any => true,
            Test::Tag(tag) => {
                // SAFETY: the object is alive, and the tag is the engine's.
                !unsafe { (interface().object_cast_to)(object.pointer(), *tag) }.is_null()
            }
            Test::Name(name) => object.is_class(name),
        }
    }
}
