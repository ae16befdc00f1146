! The spectrum of a plane wave that is spread over the ranks in bricks. It checks every bin.
program plane_wave
  use, intrinsic :: iso_fortran_env, only: real64
  use mpi_f08
  use wingbeat
  use wingbeat_mpi
  implicit none
  integer, parameter :: n(3) = [20, 18, 14], mode(3) = [3, 5, 2]
  real(real64), parameter :: turn = 8*atan(1.0_real64)
  real(real64), allocatable :: u(:, :, :)
  complex(real64), allocatable :: bins(:, :, :)
  type(wingbeat_problem) :: problem
  type(wingbeat_box) :: brick, pencil
  type(wingbeat_mpi_plan) :: plan
  integer :: rank, ranks
  integer(kind(brick%lower)) :: i, j, k

  call mpi_init()
  call mpi_comm_rank(mpi_comm_world, rank)
  call mpi_comm_size(mpi_comm_world, ranks)

  problem = wingbeat_problem(wingbeat_r2c, wingbeat_f64, n, norm=wingbeat_norm_forward)
  brick = wingbeat_grid_box(problem%shape, wingbeat_brick_grid(problem%shape, ranks), rank)
  pencil = wingbeat_grid_box(problem%output_shape(), &
                             wingbeat_pencil_grid(problem%output_shape(), 3, ranks), rank)
  call plan%create(problem, brick, pencil, mpi_comm_world%mpi_val)

  associate (lo => brick%lower, hi => brick%upper)
    allocate (u(lo(1):hi(1), lo(2):hi(2), lo(3):hi(3)))
    do concurrent(i=lo(1):hi(1), j=lo(2):hi(2), k=lo(3):hi(3))
      u(i, j, k) = 2*cos(turn*sum(real(mode*([i, j, k] - 1), real64)/n))
    end do
  end associate

  associate (lo => pencil%lower, hi => pencil%upper)
    allocate (bins(lo(1):hi(1), lo(2):hi(2), lo(3):hi(3)))
    call plan%execute(u, bins)
    if (all(lo <= mode + 1 .and. mode + 1 <= hi)) then
      print '(a, f6.3)', 'the peak: ', real(bins(mode(1) + 1, mode(2) + 1, mode(3) + 1))
      bins(mode(1) + 1, mode(2) + 1, mode(3) + 1) = bins(mode(1) + 1, mode(2) + 1, mode(3) + 1) - 1
    end if
  end associate
  if (.not. all(abs(bins) < 1e-14_real64)) error stop 'the spectrum is wrong'

  deallocate (u, bins)
  call plan%destroy()
  call mpi_finalize()
end program
