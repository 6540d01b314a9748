<?xml version="1.0" encoding="utf-8"?>
<ProjectSchemaDefinitions xmlns="http://schemas.microsoft.com/build/2009/properties">
  <ItemType Name="CukilnCompile" DisplayName="CUDA C++ (cukiln)" />
  <ContentType Name="CukilnCompile" DisplayName="CUDA C++ (cukiln)" ItemType="CukilnCompile" />
  <Rule Name="CukilnCompile" DisplayName="CUDA C++ (cukiln)" PageTemplate="tool" Description="Compiles a CUDA source into an object.">
    <Rule.DataSource>
      <DataSource Persistence="ProjectFile" ItemType="CukilnCompile" HasConfigurationCondition="true" />
    </Rule.DataSource>
    <StringListProperty Name="Architectures" DisplayName="GPU architectures" Description="Such as 80;90, or native, all or all-major." />
    <BoolProperty Name="DeviceDebug" DisplayName="Debug GPU code" Description="Makes unoptimised GPU code with debugging information (-G)." />
    <StringProperty Name="AdditionalOptions" DisplayName="Additional options" Description="More of nvcc's options. Defines, include folders and the runtime library come from the C/C++ pages." />
  </Rule>
  <ItemType Name="CukilnKernels" DisplayName="CUDA kernel library (cukiln)" />
  <ContentType Name="CukilnKernels" DisplayName="CUDA kernel library (cukiln)" ItemType="CukilnKernels" />
  <Rule Name="CukilnKernels" DisplayName="CUDA kernel library (cukiln)" PageTemplate="tool" Description="Makes a C library of launchers, and its header.">
    <Rule.DataSource>
      <DataSource Persistence="ProjectFile" ItemType="CukilnKernels" HasConfigurationCondition="true" />
    </Rule.DataSource>
    <StringListProperty Name="Architectures" DisplayName="GPU architectures" Description="Such as 80;90, or native, all or all-major." />
    <BoolProperty Name="DeviceDebug" DisplayName="Debug GPU code" Description="Makes unoptimised GPU code with debugging information (-G)." />
    <StringProperty Name="AdditionalOptions" DisplayName="Additional options" Description="More of nvcc's options. Defines, include folders and the runtime library come from the C/C++ pages." />
  </Rule>
  <FileExtension Name=".cu" ContentType="CukilnCompile" />
</ProjectSchemaDefinitions>
