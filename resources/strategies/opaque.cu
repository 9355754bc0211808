// Stands for a struct of another file.
template <int LabSize, int LabAlignment> struct alignas(LabAlignment) LabBytes { char bytes[LabSize]; };
