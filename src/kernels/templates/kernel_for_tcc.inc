cukiln_status @NAME@_with_addresses(cukiln_launch launch, void** arguments);
#define @NAME@ @NAME@_for_tcc
static inline @PROTOTYPE@ {
    void* cukiln_arguments[] = {@ADDRESSES@};
    return @NAME@_with_addresses(launch, cukiln_arguments);
}
