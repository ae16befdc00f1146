program plan_test
  use, intrinsic :: iso_fortran_env, only: real32, real64
  use wingbeat
  implicit none
  real(real64), parameter :: pi = 4*atan(1.0_real64)
  type(wingbeat_plan) :: plan
  character(300) :: message
  integer :: stat

  if (command_argument_count() > 0) call fails_unchecked()
  call halves_the_first_listed_dimension()
  call takes_every_pair_of_types()
  call gives_each_dimension_its_real_kind()
  call works_in_place_and_on_sections()
  call reports_errors()
  call plan%destroy()

contains

  subroutine expect(holds, what)
    logical, intent(in) :: holds
    character(*), intent(in) :: what
    if (.not. holds) error stop what
  end subroutine

  subroutine expect_error(status, words)
    integer, intent(in) :: status
    character(*), intent(in) :: words
    call expect(stat == status .and. index(message, words) > 0, words//' is not in: '//message)
  end subroutine

  subroutine halves_the_first_listed_dimension()
    real(real64) :: x(3, 5, 6, 2)
    complex(real64) :: bins(3, 5, 4, 2), expected
    type(wingbeat_problem) :: problem
    integer :: i, j, k, b, p, q
    x = reshape([(sin(real(i*i, real64)), i=1, size(x))], shape(x))
    problem = wingbeat_problem(wingbeat_r2c, wingbeat_f64, [3, 5, 6], batch=2, dims=[3, 1])
    call expect(all(problem%output_shape() == [3, 5, 4]), 'the shape of the spectrum')
    call plan%create(problem, wingbeat_options(threads=1))
    call expect(plan%input_size() == size(x) .and. plan%output_size() == size(bins), 'the sizes')
    call expect(index(plan%explain(), 'r2c:f64:6x5x3:b2:axes=2,0') > 0, plan%explain())
    call plan%execute(x, bins)
    do concurrent(i=0:2, j=1:5, k=0:3, b=1:2)
      expected = sum([((x(p + 1, j, q + 1, b)*exp(cmplx(0, -pi*(2*i*p + k*q)/3, real64)), &
                        p=0, 2), q=0, 5)])
      bins(i + 1, j, k + 1, b) = bins(i + 1, j, k + 1, b) - expected
    end do
    call expect(all(abs(bins) < 1e-13_real64), 'r2c against the direct sum')
  end subroutine

  subroutine takes_every_pair_of_types()
    complex(real32), parameter :: spectrum(4) = [(10, 0), (-2, 2), (-2, 0), (-2, -2)]
    real(real32), parameter :: ramp(4) = [1, 2, 3, 4]
    real(real32) :: r(4)
    complex(real32) :: c(4)
    complex(real64) :: z(4)
    call plan%create(wingbeat_problem(wingbeat_r2c, wingbeat_f32, [4]))
    call plan%execute(ramp, c)
    call expect(all(abs(c(:3) - spectrum(:3)) < 1e-6), 'r2c in single precision')
    call plan%create(wingbeat_problem(wingbeat_c2r, wingbeat_f32, [4]))
    call plan%execute(spectrum, r)
    call expect(all(abs(r - ramp) < 1e-6), 'c2r in single precision')
    call plan%create(wingbeat_problem(wingbeat_c2c, wingbeat_f32, [4], direction=wingbeat_inverse))
    call plan%execute(spectrum, c)
    call expect(all(abs(c - ramp) < 1e-6), 'inverse c2c in single precision')
    call plan%create(wingbeat_problem(wingbeat_c2c, wingbeat_f64, [4], norm=wingbeat_norm_ortho))
    call plan%execute(cmplx(ramp, kind=real64), z)
    call expect(all(abs(2*z - spectrum) < 1e-14_real64), 'c2c with the norm ortho')
    call plan%create(wingbeat_problem(wingbeat_r2r, wingbeat_f32, [4], real_kinds=[wingbeat_r2hc]))
    call plan%execute(ramp, r)
    call expect(all(abs(r - [10, -2, -2, 2]) < 1e-6), 'half-complex order')
  end subroutine

  subroutine gives_each_dimension_its_real_kind()
    real(real64) :: x(4, 3), y(4, 3)
    integer :: i, j
    do concurrent(i=1:4, j=1:3)
      x(i, j) = cos(pi*(i - 0.5_real64)/4)*sin(2*pi*j/4)
    end do
    call plan%create(wingbeat_problem(wingbeat_r2r, wingbeat_f64, [4, 3], &
                                      real_kinds=[wingbeat_dct2, wingbeat_dst1]))
    call plan%execute(x, y)
    y(2, 2) = y(2, 2) - 16
    call expect(all(abs(y) < 1e-14_real64), 'DCT-II by DST-I')
  end subroutine

  subroutine works_in_place_and_on_sections()
    real(real64) :: rows(2, 6)
    rows(1, :) = [1, 2, 3, 4, 0, 0]
    rows(2, :) = 7
    call plan%create(wingbeat_problem(wingbeat_r2c, wingbeat_f64, [4], in_place=.true.))
    call plan%execute(rows(1, :))
    call expect(all(abs(rows(1, :) - [10, 0, -2, 2, -2, 0]) < 1e-14_real64), 'in place')
    call expect(all(abs(rows(2, :) - 7) < tiny(pi)), 'the gaps of a section')
  end subroutine

  subroutine reports_errors()
    real(real32) :: r(8)
    complex(real32) :: c(4)
    complex(real64) :: z(5)
    r = 0
    call plan%create(wingbeat_problem(wingbeat_r2c, wingbeat_f32, [0]), stat=stat, errmsg=message)
    call expect_error(wingbeat_invalid_argument, 'r2c:f32:0')
    call plan%execute(r, c, stat, message)
    call expect_error(wingbeat_invalid_argument, 'plan is NULL')
    call plan%create(wingbeat_problem(wingbeat_c2c, wingbeat_f32, [8, 8], dims=[3]), &
                     stat=stat, errmsg=message)
    call expect_error(wingbeat_invalid_argument, 'count them from 1')
    call plan%create(wingbeat_problem(wingbeat_r2c, wingbeat_f32, [8]), &
                     wingbeat_options(device='cuda:99'), stat, message)
    call expect(stat == wingbeat_device_error, 'a device that is absent')
    call plan%create(wingbeat_problem(wingbeat_r2c, wingbeat_f32, [8]))
    call plan%execute(r, c, stat, message)
    call expect_error(wingbeat_invalid_argument, 'too short')
    call plan%execute(real(r, real64), z, stat, message)
    call expect_error(wingbeat_invalid_argument, 'takes real(c_float) and gives complex(c_float)')
    call wingbeat_load_wisdom('no such file  ', stat, message)
    call expect_error(wingbeat_io_error, 'no such file')
    call wingbeat_save_wisdom('fortran.wisdom')
    call wingbeat_load_wisdom('fortran.wisdom')
  end subroutine

  subroutine fails_unchecked()
    complex(real32) :: c(4)
    call plan%create(wingbeat_problem(wingbeat_c2c, wingbeat_f32, [8], in_place=.true.))
    call plan%execute(c)
    stop
  end subroutine

end program
