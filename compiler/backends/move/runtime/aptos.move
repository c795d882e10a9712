// For Aptos alone.

/// A package is published to its publisher's account, or to an object that the publisher owns.
fun is_publisher(caller: address, code: address): bool {
    caller == code || (
        object::is_object(code)
            && object::is_owner(object::address_to_object<object::ObjectCore>(code), caller)
    )
}
