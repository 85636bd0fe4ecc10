"""Chooses the queue that a call runs on."""

from functools import cache

import pyopencl as cl
from pyopencl.array import Array

from .errors import Error, InputError
from .tuning import Device, devices

NO_DEVICE = (
    "no OpenCL device was found. Install your GPU's OpenCL driver, or PoCL for the CPU (on Debian, "
    "pocl-opencl-icd). clsweep doctor says more"
)


def opencl_devices() -> list[cl.Device]:
    try:
        platforms = cl.get_platforms()
    except cl.Error as error:
        raise Error(NO_DEVICE) from error
    found = [device for platform in platforms for device in platform.get_devices()]
    if not found:
        raise Error(NO_DEVICE)
    return found


def opencl_device(wanted: Device | str | None) -> cl.Device:
    present = opencl_devices()
    if wanted is None:
        return next((one for one in present if one.type & cl.device_type.GPU), present[0])
    listed = {device.id: device for device in devices()}
    wanted_id = wanted if isinstance(wanted, str) else wanted.id
    if wanted_id not in listed:
        raise InputError(f"no device has the id '{wanted_id}'; there are {', '.join(listed)}")
    names = listed[wanted_id].platform, listed[wanted_id].name
    # Identical cards differ only in their order.
    rank = [one.id for one in listed.values() if (one.platform, one.name) == names].index(wanted_id)
    alike = [one for one in present if (one.platform.name.strip(), one.name.strip()) == names]
    if rank >= len(alike):
        raise Error(f"PyOpenCL does not list {wanted_id} ({names[1]})")
    return alike[rank]


@cache
def queue_on(device: cl.Device) -> cl.CommandQueue:
    return cl.CommandQueue(cl.Context([device]))


@cache
def queue_for(device: Device | str | None = None) -> cl.CommandQueue:
    """The package's own queue on a device, which is a Device or its id.

    The default is the first GPU, or else the first device. Calls on NumPy's arrays run there.
    """
    return queue_on(opencl_device(device))


def queue_of(*arrays: object) -> cl.CommandQueue:
    """That of the first array that has one."""
    on_device = [array for array in arrays if isinstance(array, Array)]
    for array in on_device:
        if array.queue is not None:
            return array.queue
    if on_device:
        raise InputError("no array has a queue; use with_queue(), or pass queue=")
    return queue_for()
