cukiln_status @NAME@_with_addresses(cukiln_launch launch, void** arguments) {
    return cukiln_launch_entry(&cukiln_@NAME@_entry, &launch, arguments);
}

