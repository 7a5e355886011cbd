! Assignments that may reallocate, temporaries, and procedures that GCC has just inlined or not.
module kernels
  implicit none
  real(8), allocatable :: u(:, :), v(:, :)
contains
  subroutine whole(n)
    integer :: n, t
    do t = 1, 4
      v(2:n - 1, 2:n - 1) = u(1:n - 2, 2:n - 1) + u(2:n - 1, 3:n) / 3
      u = v
    end do
  end subroutine

  subroutine in_place(n, a)
    integer :: n, t
    real(8) :: a(n, n)
    do t = 1, 4
      a(2:n - 1, 2:n - 1) = a(1:n - 2, 2:n - 1) + a(3:n, 2:n - 1) / 3
    end do
  end subroutine

  pure real(8) function square(x)
    real(8), intent(in) :: x(:)
    square = sum(x * x)
  end function

  subroutine distances(n, a, c)
    integer :: n, i, j
    real(8) :: a(n, n), c(n, n)
    do j = 1, n
      do i = 1, n
        c(i, j) = square(a(:, i) - a(:, j)) + square(a(j, :))
      end do
    end do
  end subroutine

  subroutine internal(n, a, c)
    integer :: n, i, j
    real(8) :: a(n, n), c(n, n)
    do j = 2, n - 1
      do i = 2, n - 1
        c(i, j) = laplacian(i, j) * laplacian(j, i)
      end do
    end do
  contains
    real(8) function laplacian(i, j)
      integer, value :: i, j
      laplacian = a(i - 1, j) + a(i + 1, j) + a(i, j - 1) + a(i, j + 1) - 4 * a(i, j)
    end function
  end subroutine

  subroutine stepped(n, a, c)
    integer :: n, t
    real(8) :: a(n, n), c(n, n)
    do t = 1, 3
      if (size(a, 1) < t) stop 'too small'
      c(2:n - 1:2, 2:n:3) = c(2:n - 1:2, 2:n:3) + a(1:n - 2:2, 2:n:3)
    end do
  end subroutine
end module

program main
  use kernels
  integer :: n, i
  real(8), allocatable :: start(:, :)
  n = 19 + command_argument_count()
  start = reshape([(mod(i * 37, 101) / 101d0, i = 1, n * n)], [n, n])
  u = start
  v = start / 2
  call whole(n)
  call show
  deallocate (u)
  allocate (u(0:n, n + 1), source=1d0)
  call whole(n)
  call show
  deallocate (u)
  allocate (u(0:n - 1, n), source=start)
  call whole(n)
  call show
  call in_place(n, v)
  call show
  call distances(n, start, v)
  call show
  call internal(n, start, v)
  call show
  call stepped(n, start, v)
  call show
contains
  subroutine show
    print *, lbound(u), iparity(transfer([u, 3 * v], [1_8]))
  end subroutine
end program
