! Forces between soft spheres in a periodic box, through a list of neighbours.
include 'bench.inc'

module dynamics
  use bench, only: dp
  implicit none
  type system
    real(dp) :: box = 1, diameter = 0.5_dp
    real(dp), allocatable :: position(:, :), force(:, :)
    integer, allocatable :: neighbour(:, :)
  end type
contains
  subroutine compute_forces(s)
    type(system), intent(inout) :: s
    real(dp) :: d(3), r2
    integer :: i, k
    do i = 1, size(s%position, 2)
      s%force(:, i) = 0
      do k = 1, size(s%neighbour, 1)
        d = s%position(:, i) - s%position(:, s%neighbour(k, i))
        d = d - s%box*anint(d/s%box)
        r2 = sum(d**2)
        if (r2 < s%diameter**2) s%force(:, i) = s%force(:, i) + (s%diameter/sqrt(r2) - 1)*d
      end do
    end do
  end subroutine
end module

program soft_spheres
  use bench
  use dynamics
  implicit none
  type(system) :: s
  real(dp) :: x
  integer :: n, near, i, k, round
  n = argument(1)
  near = argument(3)
  allocate (s%position(3, n), s%neighbour(near, n))
  call randomise(s%position)
  s%force = s%position
  do i = 1, n
    do k = 1, near
      call randomise(x)
      s%neighbour(k, i) = 1 + mod(i + int(x*min(n - 1, 3000)), n)
    end do
  end do
  call start_clock()
  do round = 1, argument(2)
    call compute_forces(s)
  end do
  call stop_clock()
  call report(size(s%force), s%force)
end program
