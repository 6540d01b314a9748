static cukiln_entry cukiln_@NAME@_entry = {&cukiln_module_@NUMBER@, "@SYMBOL@", NULL, 0, NULL, 0};
@PROTOTYPE@ {
    void* cukiln_arguments[@COUNT@];
@ASSIGNMENTS@    return cukiln_launch_entry(&cukiln_@NAME@_entry, &launch, cukiln_arguments);
}

