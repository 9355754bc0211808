// The type of a kernel's I-th parameter.
template <int LabIndex, class LabKernel> struct LabParameter;
template <class LabFirst, class... LabRest>
struct LabParameter<0, void (*)(LabFirst, LabRest...)> { typedef LabFirst Type; };
template <int LabIndex, class LabFirst, class... LabRest>
struct LabParameter<LabIndex, void (*)(LabFirst, LabRest...)> : LabParameter<LabIndex - 1, void (*)(LabRest...)> {};
