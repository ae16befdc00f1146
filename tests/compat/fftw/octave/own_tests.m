% Runs the tests that come with Octave for its transforms, and prints how many passed and ran.
function own_tests ()
  built_in = fullfile (__octave_config_info__ ("octtestsdir"), "libinterp",
                       {"corefcn/fft.cc-tst", "corefcn/fft2.cc-tst", ...
                        "dldfcn/fftw.cc-tst"});
  counts = [0, 0];
  for name = [built_in, {"fftconv", "fftfilt", "interpft", "freqz", "periodogram"}]
    report = evalc ("[passed, ran] = test (name{1}, 'quiet', stdout);");
    if (passed < ran)
      fputs (stderr, report);
    end
    counts += [passed, ran];
  end
  printf ("%d %d\n", counts);
end
