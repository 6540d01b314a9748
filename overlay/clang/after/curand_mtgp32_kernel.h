/* Clang includes this header of cuRAND in every file, whether or not the toolkit has it. */
