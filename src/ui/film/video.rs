//! MP4 and WebM, through the user's ffmpeg, in the forms that browsers play.

use std::{
    fs::File,
    io::{ErrorKind, Read, Seek, Write},
    path::Path,
    process::{Child, Command, Stdio},
};

use super::{Encoder, Format, Order};
use crate::{model::text, sim::raster::Pixels};

const H264: &str = "-c:v libx264 -preset superfast -tune animation -crf 20 -movflags +faststart -f mp4";
const VP9: &str =
    "-c:v libvpx-vp9 -deadline realtime -cpu-used 8 -row-mt 1 -tune-content screen -crf 28 -b:v 0 -f webm";
/// Untagged, the colours would be guessed from the size.
const COLOURS: &str = "-vf scale=out_color_matrix=bt709:flags=area -pix_fmt yuv420p -colorspace bt709 -color_primaries bt709 -color_trc bt709";

pub struct Video {
    ffmpeg: Child,
    complaints: File,
}

impl Video {
    pub fn new(file: &Path, format: Format, order: &Order) -> Result<Self, String> {
        let input = format!(
            "-v error -y -f rawvideo -pix_fmt rgb24 -s {}x{} -r {} -i -",
            order.size.x, order.size.y, order.fps
        );
        let codec = if format == Format::WebM { VP9 } else { H264 };
        let complaints = tempfile::tempfile().map_err(|error| error.to_string())?;
        let mut command = Command::new("ffmpeg");
        // The path is absolute, and so is taken for no option and no protocol.
        command.args([&input, COLOURS, codec].into_iter().flat_map(|it| it.split(' '))).arg(file);
        command
            .stdin(Stdio::piped())
            .stdout(Stdio::null())
            .stderr(complaints.try_clone().map_err(|error| error.to_string())?);
        let ffmpeg = command.spawn().map_err(|error| match error.kind() {
            ErrorKind::NotFound => {
                format!("a .{format} needs ffmpeg, which is not installed; install it, or make a .gif")
            }
            _ => format!("ffmpeg cannot be started: {error}"),
        })?;
        Ok(Self { ffmpeg, complaints })
    }

    /// Tells what it complained of, if it failed.
    fn wait(&mut self) -> Result<(), String> {
        let (status, mut said) = (self.ffmpeg.wait().map_err(|error| error.to_string())?, String::new());
        let _ = self.complaints.rewind().and_then(|()| self.complaints.read_to_string(&mut said));
        status.success().ok_or(format!("ffmpeg failed ({status}): {}", text::line(&said, 400)))
    }
}

impl Encoder for Video {
    fn add(&mut self, frame: Pixels) -> Result<(), String> {
        match self.ffmpeg.stdin.as_mut().is_some_and(|input| input.write_all(frame.rgb.as_flattened()).is_ok()) {
            true => Ok(()),
            false => self.wait().and(Err("ffmpeg stopped before the last frame".to_owned())),
        }
    }

    fn finish(mut self: Box<Self>) -> Result<(), String> {
        self.wait()
    }
}

impl Drop for Video {
    fn drop(&mut self) {
        let _ = self.ffmpeg.kill().and_then(|()| self.ffmpeg.wait());
    }
}
