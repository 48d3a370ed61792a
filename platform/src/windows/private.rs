//! Folders and pipes that only this user can open.

use std::ffi::c_void;
use std::fs::File;
use std::io;
use std::os::windows::io::AsRawHandle;
use std::path::{Path, PathBuf};
use std::ptr::null_mut;

use windows_sys::Win32::Foundation::{HANDLE, LocalFree};
use windows_sys::Win32::Security::Authorization::{
    ConvertSidToStringSidW, ConvertStringSecurityDescriptorToSecurityDescriptorW, GetSecurityInfo,
    SDDL_REVISION_1, SE_KERNEL_OBJECT,
};
use windows_sys::Win32::Security::{
    GetTokenInformation, OWNER_SECURITY_INFORMATION, PSID, SECURITY_ATTRIBUTES, TOKEN_USER,
    TokenUser,
};
use windows_sys::Win32::Storage::FileSystem::CreateDirectoryW;

use super::{checked, wide};

/// What the inline function `GetCurrentProcessToken` returns.
const OWN_TOKEN: HANDLE = -4_isize as HANDLE;

/// Where a user's private folder may be made, in the order to try.
///
/// `TEMP` is not used, since a hook and a terminal must arrive at the same folder, and Git Bash
/// changes it.
pub fn runtime_folders() -> Vec<PathBuf> {
    Vec::from_iter(std::env::home_dir().map(|home| home.join(r"AppData\Local")))
}

/// The user's id, fit for a file's name.
pub fn user() -> io::Result<String> {
    // The id follows the record that points to it, and has at most 68 bytes.
    let (mut buffer, mut length) = ([0_u64; 16], 0);
    let (record, size) = (buffer.as_mut_ptr(), size_of_val(&buffer) as u32);
    // SAFETY: the pointer and the size describe `buffer`, which the call fills with a `TOKEN_USER`.
    unsafe {
        checked(GetTokenInformation(OWN_TOKEN, TokenUser, record.cast(), size, &mut length))?;
        spelt((*record.cast::<TOKEN_USER>()).User.Sid)
    }
}

/// The security descriptor of something that is the user's alone, in the system's notation.
pub(super) fn only_for_user(inheritance: &str) -> io::Result<String> {
    user().map(|user| format!("O:{user}D:P(A;{inheritance};GA;;;{user})"))
}

/// What is made in the folder inherits its access.
pub fn create_private_folder(folder: &Path) -> io::Result<()> {
    let (text, mut descriptor) = (wide(only_for_user("OICI")?), Allocated(null_mut()));
    // SAFETY: the text ends in a NUL, and the descriptor is ours to free.
    checked(unsafe {
        ConvertStringSecurityDescriptorToSecurityDescriptorW(
            text.as_ptr(),
            SDDL_REVISION_1,
            &mut descriptor.0,
            null_mut(),
        )
    })?;
    let attributes = SECURITY_ATTRIBUTES {
        nLength: size_of::<SECURITY_ATTRIBUTES>() as u32,
        lpSecurityDescriptor: descriptor.0,
        bInheritHandle: 0,
    };
    // SAFETY: the path ends in a NUL, and the descriptor outlives the call.
    checked(unsafe { CreateDirectoryW(wide(folder).as_ptr(), &attributes) })
}

/// No other user can make a folder that this one owns, so it has the access that it was made with.
pub fn is_private_folder(folder: &Path) -> io::Result<bool> {
    let folder = crate::open_without_following(folder, File::options().read(true))?;
    Ok(folder.metadata()?.is_dir() && is_owned_by_user(&folder)?)
}

pub(super) fn is_owned_by_user(file: &File) -> io::Result<bool> {
    let (mut owner, mut descriptor) = (null_mut(), Allocated(null_mut()));
    // SAFETY: the handle is open, and the descriptor is ours to free.
    let error = unsafe {
        GetSecurityInfo(
            file.as_raw_handle(),
            SE_KERNEL_OBJECT,
            OWNER_SECURITY_INFORMATION,
            &mut owner,
            null_mut(),
            null_mut(),
            null_mut(),
            &mut descriptor.0,
        )
    };
    if error != 0 {
        return Err(io::Error::from_raw_os_error(error as i32));
    }
    // SAFETY: the owner lies in the descriptor, which is still there.
    Ok(!owner.is_null() && unsafe { spelt(owner) }? == user()?)
}

/// # Safety
/// `id` must point to a security identifier.
unsafe fn spelt(id: PSID) -> io::Result<String> {
    let mut text = null_mut();
    // SAFETY: the call gives a text that ends in a NUL, and that is ours to free.
    unsafe {
        checked(ConvertSidToStringSidW(id, &mut text))?;
        let _freed = Allocated(text.cast());
        let units = (0..).map(|index| *text.add(index)).take_while(|unit| *unit != 0);
        Ok(String::from_utf16_lossy(&Vec::from_iter(units)))
    }
}

/// Memory that the system has given us, or null.
struct Allocated(*mut c_void);

impl Drop for Allocated {
    fn drop(&mut self) {
        // SAFETY: nothing else frees it.
        unsafe { LocalFree(self.0) };
    }
}
