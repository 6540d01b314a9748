@PROTOTYPE@ {
    static cukiln_entry cukiln_variable = {&cukiln_module_@NUMBER@, "@SYMBOL@", NULL, @MANAGED@, NULL, 0};
    return cukiln_@ACTION@_variable((void*)@ARGUMENT@, &cukiln_variable);
}

