static const uint64_t cukiln_image_@NUMBER@[] = {
@WORDS@};
static cukiln_module cukiln_module_@NUMBER@ = {cukiln_image_@NUMBER@, @DRIVER@, NULL};

