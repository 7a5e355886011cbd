! Linear shallow-water waves on a staggered grid, with the fields in a module.
include 'bench.inc'

module ocean
  use bench, only: dp
  implicit none
  integer :: nx, ny
  real(dp) :: dt = 0.05_dp, dx = 1, dy = 1, gravity = 9.81_dp
  real(dp), allocatable :: eta(:, :), u(:, :), v(:, :), depth(:, :)
contains
  subroutine advance(steps)
    integer, intent(in) :: steps
    integer :: i, j, step
    do step = 1, steps
      do j = 1, ny - 1
        do i = 1, nx - 1
          u(i, j) = u(i, j) - gravity*dt/dx*(eta(i + 1, j) - eta(i, j))
          v(i, j) = v(i, j) - gravity*dt/dy*(eta(i, j + 1) - eta(i, j))
        end do
      end do
      do j = 1, ny - 1
        do i = 1, nx - 1
          eta(i, j) = eta(i, j) - dt*((depth(i, j)*u(i, j) - depth(i - 1, j)*u(i - 1, j))/dx &
                                      + (depth(i, j)*v(i, j) - depth(i, j - 1)*v(i, j - 1))/dy)
        end do
      end do
    end do
  end subroutine
end module

program shallow_water
  use bench
  use ocean
  implicit none
  integer :: round, steps
  nx = argument(1)
  ny = nx
  steps = argument(3)
  allocate (eta(nx, ny), u(0:nx, ny), v(nx, 0:ny), depth(0:nx, 0:ny))
  call randomise(eta)
  call randomise(depth)
  u = 0
  v = 0
  call start_clock()
  do round = 1, argument(2)
    call advance(steps)
  end do
  call stop_clock()
  call report(size(eta), eta)
end program
