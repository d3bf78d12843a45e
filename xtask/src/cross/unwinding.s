# Lets a panic unwind in a web library, so that it is reported and the game goes on.
#
# Godot's web templates are built without C++ exceptions, and lack the three things that Rust takes
# from that runtime. A panic never leaves its library, so each library can have its own.

        .tagtype __cpp_exception i32
        .weak __cpp_exception
        .hidden __cpp_exception
__cpp_exception:

        .section .text._Unwind_RaiseException,"",@
        .weak _Unwind_RaiseException
        .hidden _Unwind_RaiseException
_Unwind_RaiseException:
        .functype _Unwind_RaiseException (i32) -> (i32)
        local.get 0
        throw __cpp_exception
        unreachable
        end_function

# Called only on another language's exception, just before Rust ends the program.
        .section .text._Unwind_DeleteException,"",@
        .weak _Unwind_DeleteException
        .hidden _Unwind_DeleteException
_Unwind_DeleteException:
        .functype _Unwind_DeleteException (i32) -> ()
        end_function
