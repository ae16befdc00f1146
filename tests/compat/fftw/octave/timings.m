% Prints the best time of some calls on one thread, with Octave's default planner.
function timings ()
  fftw ("threads", 1);
  z = @(varargin) complex (rand (varargin{:}), rand (varargin{:}));
  time_of ("`fft`, complex 64", @fft, z (64, 1));
  time_of ("`fft`, complex 4096", @fft, z (4096, 1));
  time_of ("`fft`, real 44100", @fft, rand (44100, 1));
  time_of ("`fft`, complex 10007", @fft, z (10007, 1));
  time_of ("`fft`, single complex 65536", @fft, z (65536, 1, "single"));
  time_of ("`fft`, complex 2^20", @fft, z (2^20, 1));
  time_of ("`fft`, 256 real columns of 1024", @fft, rand (1024, 256));
  time_of ("`fft2`, complex 512 x 512", @fft2, z (512));
  time_of ("`fftn`, real 64 x 64 x 64", @fftn, rand (64, 64, 64));
  time_of ("`fft`, complex 1000 and 1024 in turn", @(x) {fft(x, 1000), fft(x)}, z (1024, 1));
end

function time_of (name, call, x)
  repeats = ceil (2e5 / (numel (x) + 1000));
  best = Inf;
  for round = 1:7
    start = tic ();
    for i = 1:repeats
      y = call (x);
    end
    best = min (best, toc (start) / repeats);
  end
  printf ("%s\t%g\n", name, best);
end
