//! The daemon's end of a named pipe.

use std::hash::{BuildHasher, RandomState};
use std::path::Path;
use std::{fs, io};

use interprocess::local_socket::tokio::Listener;
use interprocess::local_socket::{GenericFilePath, ListenerOptions, ToFsName};
use interprocess::os::windows::local_socket::ListenerOptionsExt;
use interprocess::os::windows::security_descriptor::SecurityDescriptor;
use widestring::U16CString;

use super::connection::PIPE_PREFIX;
use super::private::only_for_user;

/// Makes the file `socket`, in a private folder. Clients can connect for as long as it is there.
///
/// The file holds the pipe's name. That is random, since all users share the names of pipes and
/// another could take a known one first.
pub fn listen(socket: &Path) -> io::Result<Listener> {
    let pipe = format!("{PIPE_PREFIX}{:016x}", RandomState::new().hash_one(socket));
    let access =
        SecurityDescriptor::deserialize(&U16CString::from_str_truncate(only_for_user("")?))?;
    let name = pipe.as_str().to_fs_name::<GenericFilePath>()?;
    let listener = ListenerOptions::new().name(name).security_descriptor(access).create_tokio()?;
    fs::write(socket, &pipe)?;
    Ok(listener)
}

/// Completes when the system asks this process to end.
pub fn termination() -> io::Result<impl Future<Output = Option<()>>> {
    let mut signals = tokio::signal::windows::ctrl_close()?;
    Ok(async move { signals.recv().await })
}

#[cfg(test)]
mod tests {
    use std::os::windows::io::AsRawHandle;
    use std::ptr::null_mut;

    use windows_sys::Win32::Security::Authorization::ConvertSecurityDescriptorToStringSecurityDescriptorW;
    use windows_sys::Win32::Security::{
        DACL_SECURITY_INFORMATION as DACL, GetKernelObjectSecurity,
    };

    use super::*;

    #[tokio::test]
    async fn the_pipe_admits_its_user_and_nobody_else() {
        let socket = std::env::temp_dir().join(format!("wyx-socket-{}", std::process::id()));
        let _listener = listen(&socket).unwrap();
        let pipe = fs::File::open(fs::read_to_string(&socket).unwrap()).unwrap();
        fs::remove_file(socket).unwrap();
        let (mut descriptor, mut length, mut text) = ([0_u64; 128], 0, null_mut());
        let (handle, descriptor) = (pipe.as_raw_handle(), descriptor.as_mut_ptr().cast());
        // SAFETY: the handle is open, the buffer has 1,024 bytes, and the text ends in a NUL.
        let access = unsafe {
            assert_ne!(GetKernelObjectSecurity(handle, DACL, descriptor, 1024, &mut length), 0);
            let convert = ConvertSecurityDescriptorToStringSecurityDescriptorW;
            assert_ne!(convert(descriptor, 1, DACL, &mut text, null_mut()), 0);
            U16CString::from_ptr_str(text).to_string_lossy()
        };
        assert!(super::super::private::is_owned_by_user(&pipe).unwrap());
        // The built-in administrator's id is printed as `LA`.
        let ends = [format!(";{})", crate::user().unwrap()), ";LA)".into()];
        assert!(
            access.matches('(').count() == 1 && ends.iter().any(|end| access.ends_with(end)),
            "{access}"
        );
    }
}
