package main

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
)

// slots is the order of the dispatch table, an ABI that CL/cl_icd.h fixes and
// the registry does not record.
var slots = strings.Fields(`
	GetPlatformIDs GetPlatformInfo GetDeviceIDs GetDeviceInfo CreateContext CreateContextFromType RetainContext
	ReleaseContext GetContextInfo CreateCommandQueue RetainCommandQueue ReleaseCommandQueue GetCommandQueueInfo
	SetCommandQueueProperty CreateBuffer CreateImage2D CreateImage3D RetainMemObject ReleaseMemObject
	GetSupportedImageFormats GetMemObjectInfo GetImageInfo CreateSampler RetainSampler ReleaseSampler
	GetSamplerInfo CreateProgramWithSource CreateProgramWithBinary RetainProgram ReleaseProgram BuildProgram
	UnloadCompiler GetProgramInfo GetProgramBuildInfo CreateKernel CreateKernelsInProgram RetainKernel
	ReleaseKernel SetKernelArg GetKernelInfo GetKernelWorkGroupInfo WaitForEvents GetEventInfo RetainEvent
	ReleaseEvent GetEventProfilingInfo Flush Finish EnqueueReadBuffer EnqueueWriteBuffer EnqueueCopyBuffer
	EnqueueReadImage EnqueueWriteImage EnqueueCopyImage EnqueueCopyImageToBuffer EnqueueCopyBufferToImage
	EnqueueMapBuffer EnqueueMapImage EnqueueUnmapMemObject EnqueueNDRangeKernel EnqueueTask EnqueueNativeKernel
	EnqueueMarker EnqueueWaitForEvents EnqueueBarrier GetExtensionFunctionAddress CreateFromGLBuffer
	CreateFromGLTexture2D CreateFromGLTexture3D CreateFromGLRenderbuffer GetGLObjectInfo GetGLTextureInfo
	EnqueueAcquireGLObjects EnqueueReleaseGLObjects GetGLContextInfoKHR GetDeviceIDsFromD3D10KHR
	CreateFromD3D10BufferKHR CreateFromD3D10Texture2DKHR CreateFromD3D10Texture3DKHR
	EnqueueAcquireD3D10ObjectsKHR EnqueueReleaseD3D10ObjectsKHR SetEventCallback CreateSubBuffer
	SetMemObjectDestructorCallback CreateUserEvent SetUserEventStatus EnqueueReadBufferRect
	EnqueueWriteBufferRect EnqueueCopyBufferRect CreateSubDevicesEXT RetainDeviceEXT ReleaseDeviceEXT
	CreateEventFromGLsyncKHR CreateSubDevices RetainDevice ReleaseDevice CreateImage
	CreateProgramWithBuiltInKernels CompileProgram LinkProgram UnloadPlatformCompiler GetKernelArgInfo
	EnqueueFillBuffer EnqueueFillImage EnqueueMigrateMemObjects EnqueueMarkerWithWaitList
	EnqueueBarrierWithWaitList GetExtensionFunctionAddressForPlatform CreateFromGLTexture
	GetDeviceIDsFromD3D11KHR CreateFromD3D11BufferKHR CreateFromD3D11Texture2DKHR CreateFromD3D11Texture3DKHR
	CreateFromDX9MediaSurfaceKHR EnqueueAcquireD3D11ObjectsKHR EnqueueReleaseD3D11ObjectsKHR
	GetDeviceIDsFromDX9MediaAdapterKHR EnqueueAcquireDX9MediaSurfacesKHR EnqueueReleaseDX9MediaSurfacesKHR
	CreateFromEGLImageKHR EnqueueAcquireEGLObjectsKHR EnqueueReleaseEGLObjectsKHR CreateEventFromEGLSyncKHR
	CreateCommandQueueWithProperties CreatePipe GetPipeInfo SVMAlloc SVMFree EnqueueSVMFree EnqueueSVMMemcpy
	EnqueueSVMMemFill EnqueueSVMMap EnqueueSVMUnmap CreateSamplerWithProperties SetKernelArgSVMPointer
	SetKernelExecInfo GetKernelSubGroupInfoKHR CloneKernel CreateProgramWithIL EnqueueSVMMigrateMem
	GetDeviceAndHostTimer GetHostTimer GetKernelSubGroupInfo SetDefaultDeviceCommandQueue
	SetProgramReleaseCallback SetProgramSpecializationConstant CreateBufferWithProperties
	CreateImageWithProperties SetContextDestructorCallback`)

// guarded matches the functions in which a driver may start its compiler, and
// with it replace signal handlers.
var guarded = regexp.MustCompile(`^cl(GetDeviceIDs|Create(Context|CommandQueue|Program|Kernel)|(Build|Compile|Link)Program|Unload|GetProgramInfo|ReleaseContext)`)

func writeTable(s *source, r *registry) error {
	var rows source
	most := 0
	s.line("// A funcID is a function's slot in a driver's dispatch table.\ntype funcID int\n\nconst (")
	for _, c := range r.core {
		slot := slices.Index(slots, c.goName())
		if slot < 0 {
			return fmt.Errorf("%s has no slot", c.Proto.Name)
		}
		s.line("fn%s funcID = %d", c.goName(), slot)
		rows.line("fn%s: {%q, %s0, %t},", c.goName(), c.Proto.Name, strings.ReplaceAll(c.since, ".", ""), guarded.MatchString(c.Proto.Name))
		most = max(most, len(c.Params))
	}
	s.line(")\n\nconst maxArgs = %d\n", most)
	s.line("// functions has no name in the slots of extensions.")
	s.line("var functions = [...]struct {\nname string\nsince int\nguarded bool // may replace signal handlers\n}{\n%s}", rows.String())
	return nil
}
